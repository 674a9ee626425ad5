// Builds every program into dist/. Bytecode is what makes the server start quickly.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PROGRAMS } from "../apps/cli/src/programs.ts";
import { buildUi } from "../apps/web/ui/build.ts";

const root = join(import.meta.dir, "..");
const dist = join(root, "dist");
mkdirSync(dist, { recursive: true });
// Servers that are running keep starting programs from dist/, so each file is replaced whole.
const staging = mkdtempSync(join(dist, ".build-"));
const stamp = join(staging, ".built");
try {
  writeFileSync(stamp, "");
  const started = new Date(Math.ceil(statSync(stamp).mtimeMs));
  for (const [name, source] of Object.entries(PROGRAMS)) {
    await Bun.build({
      entrypoints: [join(root, source)],
      outdir: staging,
      naming: { entry: `${name}.js` },
      target: "bun",
      format: "cjs",
      bytecode: true,
      minify: { whitespace: true, syntax: true },
    });
  }
  await buildUi(join(staging, "ui"));
  // The stamp lists what was built. All of it is as old as the start of the build, so any later change shows.
  const files = [...new Bun.Glob("**").scanSync(staging)].sort();
  writeFileSync(stamp, files.map((file) => `${file}\n`).join(""));
  for (const file of [...files, ".built"]) utimesSync(join(staging, file), started, started);
  rmSync(join(dist, "ui"), { recursive: true, force: true });
  // The stamp goes in last.
  for (const name of readdirSync(staging).sort().reverse()) renameSync(join(staging, name), join(dist, name));
} finally {
  rmSync(staging, { recursive: true, force: true });
}
