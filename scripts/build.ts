// Builds every program into dist/. Bytecode is what makes the server start quickly.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BunPlugin } from "bun";
import { PROGRAMS } from "../apps/cli/src/programs.ts";
import { buildWorker } from "../apps/edge/build.ts";
import { buildUi } from "../apps/web/ui/build.ts";
import { leanSdk } from "./lean-sdk.ts";

const root = join(import.meta.dir, "..");
const dist = join(root, "dist");
mkdirSync(dist, { recursive: true });
// Servers that are running keep starting programs from dist/, so each file is replaced whole.
const staging = mkdtempSync(join(dist, ".build-"));
const stamp = join(staging, ".built");
const BYTECODE = { outdir: staging, target: "bun", format: "cjs", bytecode: true, minify: true } as const;
const KEEP_OLD_PARTS_MS = 30 * 86_400_000;
const ICONV_PART = "part-iconv-lite.js";

/** Bun does not split at a `require`, so iconv-lite, which is large and seldom needed, is built as a part by itself. */
const iconvAsPart: BunPlugin = {
  name: "iconv-lite as a part",
  setup(build) {
    build.onResolve({ filter: /^iconv-lite$/ }, () => ({ path: `./${ICONV_PART}`, external: true }));
  },
};

/**
 * Builds a program so that what it imports lazily is also read lazily, which saves the server 10 MB. Bun splits only
 * ES modules and gives bytecode only to CommonJS, so the program is split first and each part is then compiled. That
 * loses the default export of a CommonJS package that is loaded with `import()`: import it from a lazy module instead.
 */
async function buildInParts(name: string, source: string): Promise<void> {
  const outdir = join(staging, "modules");
  const naming = { entry: `${name}.js`, chunk: "part-[hash].js" };
  const { outputs } = await Bun.build({
    entrypoints: [join(root, source)],
    outdir,
    naming,
    target: "bun",
    splitting: true,
    plugins: [iconvAsPart, leanSdk],
  });
  const entrypoints = outputs.map(({ path }) => path);
  await Bun.build({
    ...BYTECODE,
    entrypoints,
    naming: "[name].js",
    external: ["*"],
    define: { "import.meta.require": "require" },
  });
  rmSync(outdir, { recursive: true });
}

try {
  writeFileSync(stamp, "");
  const started = new Date(Math.ceil(statSync(stamp).mtimeMs));
  const { librarian, ...small } = PROGRAMS;
  await buildInParts("librarian", librarian);
  const iconv = Bun.resolveSync("iconv-lite", join(root, "packages/base"));
  await Bun.build({ ...BYTECODE, entrypoints: [iconv], naming: { entry: ICONV_PART } });
  for (const [name, source] of Object.entries(small)) {
    await Bun.build({ ...BYTECODE, entrypoints: [join(root, source)], naming: { entry: `${name}.js` } });
  }
  await buildUi(join(staging, "ui"));
  await buildWorker(staging);
  // Any other version of Bun ignores the bytecode.
  writeFileSync(join(staging, "bun-version"), `${Bun.version}\n`);
  // The stamp lists what was built. All of it is as old as the start of the build, so any later change shows.
  const files = [...new Bun.Glob("**").scanSync(staging)].sort();
  writeFileSync(stamp, files.map((file) => `${file}\n`).join(""));
  for (const file of [...files, ".built"]) utimesSync(join(staging, file), started, started);
  rmSync(join(dist, "ui"), { recursive: true, force: true });
  // Parts go in before the program that names them, and the stamp goes in last.
  for (const name of readdirSync(staging).sort().reverse()) renameSync(join(staging, name), join(dist, name));
  // A server that is still running may yet load a part of an earlier build.
  for (const name of readdirSync(dist).filter((other) => other.startsWith("part-"))) {
    if (statSync(join(dist, name)).mtimeMs < Date.now() - KEEP_OLD_PARTS_MS) rmSync(join(dist, name));
  }
} finally {
  rmSync(staging, { recursive: true, force: true });
}
