import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const SOURCE = join(import.meta.dir, "src");

/** Builds the browser app into `outdir`: `index.html`, and under `assets/` everything that it loads. */
export async function buildUi(outdir: string): Promise<void> {
  const assets = join(outdir, "assets");
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(assets, { recursive: true });
  const { outputs } = await Bun.build({
    entrypoints: [join(SOURCE, "main.tsx")],
    outdir: assets,
    target: "browser",
    minify: true,
    splitting: true,
    naming: { entry: "app-[hash].[ext]", chunk: "part-[hash].[ext]" },
    define: { "process.env.NODE_ENV": '"production"' },
    jsx: { runtime: "automatic", importSource: "preact", development: false },
    plugins: [fontsAsFiles(assets)],
  });
  const entry = (extension: string): string =>
    outputs.map(({ path }) => basename(path)).find((name) => name.startsWith("app-") && name.endsWith(extension)) ?? "";
  copyFileSync(join(SOURCE, "icon.svg"), join(assets, "icon.svg"));
  const page = readFileSync(join(SOURCE, "index.html"), "utf8");
  writeFileSync(join(outdir, "index.html"), page.replace("app.css", entry(".css")).replace("app.js", entry(".js")));
}

/** Bun would inline every font into the style sheet. As files, a browser loads only the scripts that a page uses. */
function fontsAsFiles(assets: string): Bun.BunPlugin {
  return {
    name: "fonts as files",
    setup(build) {
      build.onResolve({ filter: /\.woff2$/ }, ({ path, importer }) => {
        copyFileSync(join(importer, "..", path), join(assets, basename(path)));
        return { path: `/assets/${basename(path)}`, external: true };
      });
    },
  };
}
