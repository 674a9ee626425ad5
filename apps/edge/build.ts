import { join } from "node:path";

/** Bundles the Worker's code into one module for workerd, `edge-worker.js`. `librarian snapshot` copies it. */
export async function buildWorker(outdir: string): Promise<void> {
  await Bun.build({
    entrypoints: [join(import.meta.dir, "src/main.ts")],
    outdir,
    naming: "edge-worker.js",
    target: "browser",
    conditions: ["workerd"],
    minify: true,
    // workerd has Node's modules. A snapshot's text is all UTF-8, so iconv-lite is never loaded.
    external: ["node:*", "iconv-lite"],
  });
}
