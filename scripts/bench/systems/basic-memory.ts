import { join } from "node:path";
import { environment, installOnce, peerFolder, run } from "../install.ts";
import type { System } from "../types.ts";

/** The last release that can switch its embeddings off: later ones download a model when a note is written. */
const VERSION = "0.23.2";
const folder = peerFolder("basic-memory");
const bin = join(folder, "venv/bin");

/** Basic Memory with word search alone. Its embeddings, update check and analytics are switched off. */
export const basicMemory: System = {
  name: "basic-memory",
  async install() {
    await installOnce(folder, `basic-memory==${VERSION}`, async () => {
      await run([await newPython(), "-m", "venv", join(folder, "venv")]);
      // uv installs its 160 packages several times faster than pip.
      await run([join(bin, "pip"), "install", "uv"]);
      await run([
        join(bin, "uv"),
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        join(bin, "python"),
        `basic-memory==${VERSION}`,
      ]);
    });
    return `${VERSION} on ${await run([join(bin, "python"), "--version"])}`;
  },
  prepare(home, corpus) {
    const notes = join(home, "notes");
    corpus.write(notes, false);
    const program = join(bin, "basic-memory");
    const env = environment(home, {
      BASIC_MEMORY_HOME: notes,
      BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED: "false",
      BASIC_MEMORY_AUTO_UPDATE: "false",
      BASIC_MEMORY_NO_PROMOS: "1",
      FASTMCP_CHECK_FOR_UPDATES: "off",
      HF_HUB_OFFLINE: "1",
    });
    return {
      server: { command: [program, "mcp"], env },
      indexer: { command: [program, "reindex", "--search"], env },
      search: (query) => ["search_notes", { query, search_type: "text", page_size: 10 }],
      add: ({ name, paragraphs }) => [
        "write_note",
        { title: name, content: paragraphs.join("\n\n"), directory: "inbox" },
      ],
    };
  },
};

async function newPython(): Promise<string> {
  for (const name of ["python3.13", "python3.12", "python3"]) {
    const check = "import sys; sys.exit(sys.version_info < (3, 12))";
    if (
      await run([name, "-c", check]).then(
        () => true,
        () => false,
      )
    )
      return name;
  }
  throw new Error("it needs Python 3.12 or later on PATH");
}
