import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const SOURCE = join(import.meta.dir, "src");

/** Builds the browser app into `outdir`: `index.html`, and under `assets/` everything that it loads. */
export async function buildUi(outdir: string): Promise<void> {
  const assets = join(outdir, "assets");
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(assets, { recursive: true });
  const katex = copyKatex(assets);
  const diagramFrame = await buildDiagramFrame(assets);
  const { outputs } = await Bun.build({
    entrypoints: [join(SOURCE, "main.tsx")],
    outdir: assets,
    target: "browser",
    minify: true,
    splitting: true,
    naming: { entry: "app-[hash].[ext]", chunk: "part-[hash].[ext]" },
    define: {
      "process.env.NODE_ENV": '"production"',
      KATEX_FOLDER: JSON.stringify(katex),
      DIAGRAM_FRAME: JSON.stringify(diagramFrame),
    },
    external: [`${katex}/*`],
    jsx: { runtime: "automatic", importSource: "preact", development: false },
    plugins: [fontsAsFiles(assets)],
  });
  const entry = (extension: string): string =>
    outputs.map(({ path }) => basename(path)).find((name) => name.startsWith("app-") && name.endsWith(extension)) ?? "";
  copyFileSync(join(SOURCE, "icon.svg"), join(assets, "icon.svg"));
  const page = readFileSync(join(SOURCE, "index.html"), "utf8");
  writeFileSync(join(outdir, "index.html"), page.replace("app.css", entry(".css")).replace("app.js", entry(".js")));
}

/** Copies KaTeX's own built files, which is quicker than bundling them. Returns the address of their folder. */
function copyKatex(assets: string): string {
  const manifest = Bun.resolveSync("katex/package.json", import.meta.dir);
  const folder = `katex-${JSON.parse(readFileSync(manifest, "utf8")).version}`;
  const built = join(dirname(manifest), "dist");
  const fonts = new Bun.Glob("fonts/*.woff2").scanSync(built);
  for (const file of ["katex.mjs", "katex.min.css", "contrib/mhchem.mjs", ...fonts]) {
    cpSync(join(built, file), join(assets, folder, file));
  }
  return `/assets/${folder}`;
}

/**
 * Writes the page in which Mermaid runs, and returns its address. The service answers no request from a page without an
 * origin, so Mermaid's built file and our script stand in the page, whose policy lets only those two run.
 */
async function buildDiagramFrame(assets: string): Promise<string> {
  const mermaid = readFileSync(Bun.resolveSync("@mermaid-js/tiny", import.meta.dir), "utf8");
  const { outputs } = await Bun.build({ entrypoints: [join(SOURCE, "markdown/diagram-frame.ts")], format: "iife" });
  const ours = (await outputs[0]?.text()) ?? "";
  const scripts = [mermaid, ours].map((script) => script.replace(/<(?=!--|\/script)/gi, "\\x3c"));
  const hashes = scripts.map((script) => `'sha256-${Bun.SHA256.hash(script, "base64")}'`).join(" ");
  const name = `diagram-frame-${Bun.hash(hashes).toString(36)}.html`;
  const page = [
    '<!doctype html><meta charset="utf-8"><title>Draws diagrams</title>',
    `<meta http-equiv="Content-Security-Policy" content="script-src ${hashes}"><body>`,
    ...scripts.map((script) => `<script>${script}</script>`),
  ];
  writeFileSync(join(assets, name), page.join("\n"));
  return `/assets/${name}`;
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
