import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { mountOf } from "../../server/store/sqlite/folder.js";
import { dataFolderOf, exportedBy } from "./releases.js";
import { batchOf, listAll, record, task, tempFolder, testStore, version } from "./samples.js";

const on = (type: string, ...options: string[]) => ({ type, options });
/** The file's header says whether it has a write-ahead log. */
const hasLog = (data: string, file: string) => readFileSync(join(data, file))[18] === 2;

test("a folder is on the nearest mount above it", () => {
  const table = [
    "/dev/sda1 / ext4 rw 0 0",
    "auto.home /home autofs rw 0 0",
    "filer:/home /home nfs4 rw,local_lock=none 0 0",
    "10.0.0.1@tcp:/fs /home/my\\040work lustre rw,flock 0 0",
    "",
  ].join("\n");
  const types = ["/homely", "/home", "/home/a", "/home/my work/b"].map((path) => mountOf(path, table).type);
  expect(types).toEqual(["ext4", "nfs4", "nfs4", "lustre"]);
});

test("where all machines see the locks, servers share a folder with no write-ahead log", async () => {
  const data = dataFolderOf("e6a6c17");
  const mounts = [on("nfs4", "local_lock=none"), on("lustre", "flock"), on("gpfs")];
  const stores = await Promise.all(mounts.map((mount) => testStore({ data, mount, lockWaitMs: 60_000 })));
  // The machine that exports the folder sees its own disk.
  stores.push(await testStore({ data }));
  await Promise.all(
    stores.map((store, n) => store.records.append(batchOf([record(n, { labels: { run: `${n}` } })]))),
  );
  expect(await stores[0].buffers.publish(version(0, "new"), [task("a")])).toBe(true);
  expect(await stores[1].records.deleteRun("0")).toBe(1);
  expect(await listAll(stores[2], {}, { whole: true })).toHaveLength(exportedBy("e6a6c17").length + 3);
  expect([hasLog(data, "records.db"), hasLog(data, "buffers.db")]).toEqual([false, false]);
});

test.each([on("nfs", "nolock"), on("lustre", "localflock"), on("beegfs"), on("fuse.sshfs")])(
  "on $type with $options a folder serves one machine at a time",
  async (mount) => {
    const home = tempFolder();
    vi.stubEnv("XDG_DATA_HOME", home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const data = join(home, "zerogym");
    const first = await testStore({ data, mount });
    await first.records.append(batchOf([record(1)]));
    await first.close();
    expect(readdirSync(join(data, "in-use"))).toEqual([]);

    const other = join(data, "in-use", "other-boot.1.node7.example");
    writeFileSync(other, "");
    await expect(testStore({ data, mount })).rejects.toThrow(/node7\.example is using it.*--data.*postgres/);
    const warn = vi.fn();
    expect(await listAll(await testStore({ data: undefined, mount, warn }))).toEqual([]);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining(join(data, "machines", hostname())));

    utimesSync(other, 0, 0);
    expect(await listAll(await testStore({ data, mount }))).toHaveLength(1);
  },
);

test("a folder with no locks is refused with the fix", async () => {
  await expect(testStore({ data: tempFolder(), mount: on("lustre", "noflock") })).rejects.toThrow(
    /on lustre, mounted with no file locks.*--data/,
  );
});
