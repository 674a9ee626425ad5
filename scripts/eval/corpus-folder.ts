import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Item } from "./sets.ts";

/** A corpus laid out as a user would have it. */
export interface CorpusFolder {
  /** The public tool that searches it. */
  tool: string;
  /** A tool to call once before searching. */
  first?: string;
  /** The corpus's ids, by the id that a hit shows. */
  ids: Map<string, string>;
}

/** The settings that point Librarian at a corpus folder. */
export function settingsFor(folder: string): Record<string, string> {
  return {
    BUNDLE_ROOT: join(folder, "bundle"),
    LIBRARIAN_CATALOG: join(folder, "catalog"),
    MCP_LIBRARIAN_CONFIG: join(folder, "servers.json"),
  };
}

/** Puts a corpus in a folder, as concepts, playbooks or skills. */
export function writeCorpus(folder: string, corpus: Item[]): CorpusFolder {
  mkdirSync(join(folder, "bundle"), { recursive: true });
  if (corpus.every(({ name }) => name)) return writeTools(folder, corpus);
  const areSkills = corpus.every(({ description, text }) => description !== undefined && text?.startsWith("---"));
  return areSkills ? writeSkills(folder, corpus) : writeConcepts(folder, corpus);
}

function writeConcepts(folder: string, corpus: Item[]): CorpusFolder {
  const ids = new Map<string, string>();
  for (const [at, { id, title, text = "" }] of corpus.entries()) {
    write(join(folder, `bundle/${at}.md`), `---\ntype: Note\ntitle: ${JSON.stringify(title ?? id)}\n---\n\n${text}\n`);
    ids.set(`/${at}.md`, id);
  }
  return { tool: "memory_search", ids };
}

function writeSkills(folder: string, corpus: Item[]): CorpusFolder {
  const ids = new Map<string, string>();
  for (const { id, text = "" } of corpus) {
    const slug = id.toLowerCase().replace(/[^a-z0-9]+/g, "-");
    write(join(folder, "catalog/capabilities/local", slug, "SKILL.md"), text);
    ids.set(slug, id);
  }
  return { tool: "librarian_search_capabilities", ids };
}

function writeTools(folder: string, corpus: Item[]): CorpusFolder {
  const ids = new Map<string, string>();
  const servers = [...Map.groupBy(corpus, ({ server }) => server || "tools")].map(([server, items], at) => {
    const file = join(folder, `tools/${at}.json`);
    const tools = items.map(({ name, description, inputSchema }) => ({
      name,
      description: description ?? "",
      inputSchema: { ...inputSchema, type: "object" },
    }));
    write(file, JSON.stringify(tools));
    for (const { id, name } of items) ids.set(`${server}/${name}`, id);
    return [server, { command: process.execPath, args: [join(import.meta.dir, "tool-server.ts"), file] }];
  });
  write(join(folder, "servers.json"), JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  return { tool: "librarian_search", first: "librarian_refresh", ids };
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
