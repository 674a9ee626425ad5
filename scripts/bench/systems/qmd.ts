import { join } from "node:path";
import { environment, installPackage, peerFolder } from "../install.ts";
import type { System } from "../types.ts";

const VERSION = "2.8.3";
const folder = peerFolder("qmd");

/** qmd with word search alone, so that it loads no model. Its `qmd` wrapper, which starts a second process, is skipped. */
export const qmd: System = {
  name: "qmd",
  async install() {
    await installPackage(folder, "@tobilu/qmd", VERSION);
    return `${VERSION} on Bun ${Bun.version}`;
  },
  prepare(home, corpus) {
    const notes = join(home, "notes");
    corpus.write(notes, false);
    const program = [process.execPath, join(folder, "node_modules/@tobilu/qmd/dist/cli/qmd.js")];
    const env = environment(home);
    return {
      server: { command: [...program, "mcp"], env },
      indexer: { command: [...program, "collection", "add", notes, "--name", "notes"], env },
      search: (query) => ["query", { searches: [{ type: "lex", query }], rerank: false, limit: 10 }],
      status: ["status", {}],
    };
  },
};
