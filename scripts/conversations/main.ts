import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measureGigabyte } from "./gigabyte.ts";
import { measureMoments } from "./moments.ts";

const USAGE = "Usage: bun scripts/conversations/main.ts gigabyte | tuning | held-out";

const folder = mkdtempSync(join(tmpdir(), "librarian-conversations-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

const [what] = process.argv.slice(2);
if (what === "gigabyte") {
  await measureGigabyte(folder);
} else if (what === "tuning" || what === "held-out") {
  await measureMoments(what, folder);
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
