// `bun run setup`. The launcher installs the packages and builds, so this file may import none of them.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const launcher = join(import.meta.dir, "scripts/librarian");
const env = { ...process.env, LIBRARIAN_CALLING_BUN: process.execPath };
process.exit(spawnSync(launcher, ["setup", ...process.argv.slice(2)], { stdio: "inherit", env }).status ?? 1);
