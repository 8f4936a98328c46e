import { accessSync, constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const AMD_VENDOR = "0x1002";
const DISPLAY_CLASS = "0x03";

/** What keeps Ollama off this machine's AMD card, as far as the files under `root` tell. */
export function rocmHints(root = "/", variables: NodeJS.ProcessEnv = process.env): string[] {
  const device = join(root, "dev/kfd");
  if (!existsSync(device)) {
    return [
      "AMD: this machine has no /dev/kfd, which ROCm needs. Install the amdgpu driver;",
      "give a container the devices /dev/kfd and /dev/dri.",
    ];
  }
  const targets = cardTargets(join(root, "sys/class/kfd/kfd/topology/nodes"));
  const hints = [`AMD: the driver lists ${targets.join(", ") || "no card"}.`];
  try {
    accessSync(device, constants.R_OK | constants.W_OK);
  } catch {
    hints.push("You cannot open /dev/kfd. The user that runs Ollama must be in the groups render and video.");
  }
  for (const name of ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"]) {
    if (variables[name] !== undefined) hints.push(`${name}=${variables[name]} may hide the card.`);
  }
  return [
    ...hints,
    "Use Ollama's ROCm build. If its log calls the card unsupported, start it with",
    "HSA_OVERRIDE_GFX_VERSION set to a near target (10.3.0 means gfx1030), or use the default",
    "build, which has Vulkan. An integrated GPU other than gfx1151 needs OLLAMA_IGPU_ENABLE=1.",
  ];
}

/** The bus lists a card whether or not its driver is installed. */
export function hasAmdCard(root = "/"): boolean {
  if (existsSync(join(root, "dev/kfd"))) return true;
  const devices = join(root, "sys/bus/pci/devices");
  const read = (device: string, file: string): string => readFileSync(join(devices, device, file), "utf8");
  try {
    return readdirSync(devices).some(
      (device) =>
        read(device, "vendor").startsWith(AMD_VENDOR) && read(device, "class").startsWith(DISPLAY_CLASS),
    );
  } catch {
    return false;
  }
}

/** The driver writes gfx1030 as 100300 and gfx90a as 90010, and gives a CPU the version 0. */
function cardTargets(nodes: string): string[] {
  try {
    return readdirSync(nodes).flatMap((node) => {
      const properties = readFileSync(join(nodes, node, "properties"), "utf8");
      const version = Number(/^gfx_target_version (\d+)/m.exec(properties)?.[1]);
      if (!version) return [];
      const [minor, step] = [Math.floor(version / 100) % 100, version % 100].map((part) => part.toString(16));
      return `gfx${Math.floor(version / 10_000)}${minor}${step}`;
    });
  } catch {
    // A container may hide the topology, and the other hints hold without it.
    return [];
  }
}
