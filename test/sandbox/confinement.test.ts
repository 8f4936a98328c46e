import { spawn } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type HostSettings, installHost, SECRET } from "./host.js";
import { childrenOf, isRunning } from "./processes.js";
import { body, value } from "./sandboxes.js";

const NOBODY = 65534;
const SYSTEM_PYTHON = "/usr/bin/python3";
const canChangeUser = process.getuid?.() === 0 && existsSync(SYSTEM_PYTHON);

const installed = installHost();
const folder = mkdtempSync(join(tmpdir(), "zerogym-confinement-"));
const file = join(folder, "secret.txt");
let connections = 0;
const listener = createServer((socket) => {
  connections++;
  socket.destroy();
});

beforeAll(async () => {
  writeFileSync(file, SECRET);
  chmodSync(file, 0o666);
  chmodSync(folder, 0o777);
  await new Promise<void>((resolve) => listener.listen(0, "127.0.0.1", resolve));
});
afterAll(() => {
  listener.close();
  installed.remove();
  rmSync(folder, { recursive: true });
});

function expectFilesUntouched() {
  expect(readdirSync(folder)).toEqual(["secret.txt"]);
  expect(readFileSync(file, "utf8")).toBe(SECRET);
}

const setups: [string, boolean, HostSettings][] = [
  ["this user", true, {}],
  ["an ordinary user, started by root", canChangeUser, { uid: NOBODY, python: SYSTEM_PYTHON }],
  ["a kernel without Landlock", true, { without: "landlock" }],
  [
    "an ordinary user without Landlock",
    canChangeUser,
    { uid: NOBODY, python: SYSTEM_PYTHON, without: "landlock" },
  ],
  ["a kernel without Landlock or namespaces", true, { without: "landlock,namespaces" }],
];

for (const [name, possible, settings] of setups) {
  describe.skipIf(!possible)(`as ${name}`, () => {
    const opensFiles = settings.without !== "landlock,namespaces";
    let host: ReturnType<typeof installed.start>;
    let bystander: ReturnType<typeof spawn>;
    beforeAll(() => {
      host = installed.start(settings);
      bystander = spawn("sleep", ["600"], { uid: settings.uid });
    });
    afterAll(() => {
      bystander.kill();
      return host.kill();
    });

    const python = (source: string) => host.script({ language: "python", source, seed: 0 });
    async function expectDenied(statement: string) {
      const outcome = await python(`import os, sys, ctypes, _socket, fcntl, resource\n${statement}`);
      expect(outcome.end.message, statement).toMatch(/\[Errno (1|2|13)\]/);
    }

    test("code cannot read a host file or list a host folder", async () => {
      await expectDenied(`print(open("${file}").read())`);
      await expectDenied(`print(os.listdir("${folder}"))`);
      await expectDenied(`print(os.listdir("/"))`);
      await expectDenied(`print(open("/../..${file}").read())`);
      await expectDenied(`print(open("/proc/${host.pid}/environ").read())`);
    });

    test("code cannot write, cut, move or remove a host file", async () => {
      await expectDenied(`open("${file}", "a")`);
      await expectDenied(`open("${folder}/new", "w")`);
      await expectDenied(`os.open("${file}", os.O_RDONLY | os.O_TRUNC)`);
      for (const call of [
        "truncate(p, 0)",
        "remove(p)",
        "rename(p, p + '2')",
        "chmod(p, 0)",
        "mkdir(p + '2')",
      ]) {
        await expectDenied(`p = "${file}"\nos.${call}`);
      }
      expectFilesUntouched();
    });

    test("code cannot connect", async () => {
      await expectDenied(`_socket.socket().connect(("127.0.0.1", ${listener.address().port}))`);
      await expectDenied("_socket.socket(_socket.AF_UNIX)");
      expect(connections).toBe(0);
    });

    test("code cannot start a process", async () => {
      await expectDenied("os.fork()");
      await expectDenied(`os.execv("/bin/sh", ["sh", "-c", "echo > ${folder}/new"])`);
      await python(`import os\nos.system("echo > ${folder}/new")`);
      expectFilesUntouched();
    });

    test("code cannot signal another process or change its limits", async () => {
      await expectDenied(`os.kill(${bystander.pid}, 9)`);
      await expectDenied(`fcntl.fcntl(3, fcntl.F_SETOWN, ${bystander.pid})`);
      await expectDenied(`resource.prlimit(${bystander.pid}, resource.RLIMIT_CPU, (0, 0))`);
      expect(isRunning(bystander.pid)).toBe(true);
    });

    test("code cannot stop its own timer", async () => {
      await expectDenied("import signal\nsignal.setitimer(signal.ITIMER_PROF, 0)");
      await expectDenied("import signal\nsignal.signal(signal.SIGPROF, signal.SIG_IGN)");
    });

    test("code sees no environment, and the server's is not in its process", async () => {
      expect((await python("import os\nprint(dict(os.environ))")).stdout).toBe("{}\n");
      const [parent] = childrenOf(host.pid);
      expect(readFileSync(`/proc/${parent}/environ`, "utf8")).not.toContain(SECRET);
    });

    test("the reused worker is under a system-call filter too", async () => {
      expect(await host.call({ program: body("return x"), input: "1" })).toEqual(value("1"));
      const [parent] = childrenOf(host.pid);
      const filters = (pid: number) =>
        /Seccomp_filters:\s(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
      const [worker] = childrenOf(parent).filter(isRunning);
      expect(Number(filters(worker))).toBe(Number(filters(parent)) + 1);
    });

    test("every allowed module, and a codec that loads late, can be used", async () => {
      const { allowedImports, confinement } = await host.info();
      if (settings.without) expect(confinement).toBe(opensFiles ? "seccomp+chroot" : "seccomp");
      const program = `import ${allowedImports.join(", ")}\n${body(
        "day = datetime.datetime.strptime('2020-02-03', '%Y-%m-%d').strftime('%A')",
        "return day, x.encode('utf-16-le'), x.encode('idna'), zlib.crc32(b''), '\\N{DIGIT ONE}'",
      )}`;
      expect(await host.call({ program, input: "'a'", pure: true })).toEqual(
        value("('Monday', b'a\\x00', b'a', 0, '1')"),
      );
    });

    test("a program imports the standard library late, and measures its own descriptors", async () => {
      const source = `import os, fileinput, ipaddress, sqlite3, xml.etree.ElementTree as xml
print(os.fstat(0).st_size, ipaddress.ip_address(1), xml.fromstring("<a/>").tag, sqlite3.connect(":memory:").execute("select 7").fetchone())`;
      expect(await python(source)).toEqual({ stdout: "0 0.0.0.1 a (7,)\n", end: { kind: "done" } });
    });

    test("a module that cannot be had is an ImportError", async () => {
      const { stdout } = await python("try: import unittest.__main__\nexcept ImportError: print('refused')");
      expect(stdout).toBe("refused\n");
    });

    test("JavaScript runs only where its files are confined, and reaches nothing of Node", async () => {
      const source = "console.log(typeof require, typeof process, typeof fetch)";
      const { confinement } = await host.info();
      const run = host.script({ language: "javascript", source, seed: 0 });
      if (confinement === "seccomp") await expect(run).rejects.toThrow(/neither Landlock/);
      else expect((await run).stdout).toBe("undefined undefined undefined\n");
    });

    test.skipIf(!opensFiles)("JavaScript that got out of vm2 would still be confined", async () => {
      const escaped = installHost();
      // This copy's vm2 is replaced by one that hands the code all of Node.
      writeFileSync(
        join(escaped.folder, "node_modules/vm2/index.js"),
        `exports.VMScript = class { constructor(code) { this.code = code } compile() { return this.code } };
         exports.VM = class { run(code) { return eval(code) } };`,
      );
      const open = escaped.start(settings);
      const source = `
        const fs = require("fs");
        const attempts = [
          () => fs.readFileSync("${file}"),
          () => fs.readdirSync("${folder}"),
          () => fs.writeFileSync("${file}", "x"),
          () => fs.unlinkSync("${file}"),
          () => require("child_process").execSync("echo > ${folder}/new"),
          () => process.kill(${bystander.pid}, 9),
        ];
        for (const attempt of attempts) try { attempt(); console.log("done") } catch (e) { console.log(e.code) }
        console.log(Object.keys(process.env).join());
        require("net").connect(${listener.address().port}, "127.0.0.1").on("error", (e) => console.log(e.code));`;
      const { stdout } = await open.script({ language: "javascript", source, seed: 0 }).finally(async () => {
        await open.kill();
        escaped.remove();
      });
      expect(stdout.split("\n").join(" ")).toMatch(/^((EACCES|ENOENT) ){2}(EPERM ){4}TZ EPERM $/);
      expectFilesUntouched();
      expect([connections, isRunning(bystander.pid)]).toEqual([0, true]);
    });
  });
}

test("where the kernel cannot confine code the sandbox says why and does not start", async () => {
  const host = installed.start({ without: "seccomp" });
  await expect(host.info()).rejects.toThrow(/cannot be confined.*--sandbox none/);
  await host.kill();
});

test("with confinement off, the same code does reach the file", async () => {
  const host = installed.start({ confinement: "none" });
  expect((await host.info()).confinement).toBe("none");
  expect(await host.call({ program: body("return open(x).read()"), input: `"${file}"` })).toEqual(
    value(`'${SECRET}'`),
  );
  await host.kill();
});

test("no worker outlives a kill -9 of the server", async () => {
  const host = installed.start({ limits: { cpu_seconds: 600, memory_bytes: 1 << 28, output_bytes: 1000 } });
  await host.call({ program: body("return x"), input: "1", hashSeed: 1 });
  await host.script({ language: "javascript", source: "1", seed: 0 });
  void host.script({ language: "python", source: "while True: pass", seed: 0 });
  void host.script({ language: "javascript", source: "for (;;);", seed: 0 });
  await host.script({ language: "python", source: "pass", seed: 0 });
  const all = childrenOf(host.pid).flatMap((parent) => [parent, ...childrenOf(parent)]);
  expect(all.filter(isRunning).length).toBeGreaterThanOrEqual(6);
  await host.kill();
  await expect.poll(() => all.filter(isRunning), { timeout: 60_000 }).toEqual([]);
});
