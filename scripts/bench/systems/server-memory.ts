import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Concept, placeOf } from "../corpus.ts";
import { environment, installPackage, peerFolder, run } from "../install.ts";
import type { System } from "../types.ts";

const PACKAGE = "@modelcontextprotocol/server-memory";
const VERSION = "2026.8.31";
const folder = peerFolder("server-memory");
const node = Bun.which("node");

/** The MCP project's reference memory server, on Node as its README has it. A concept is an entity, and a link a relation. */
export const serverMemory: System = {
  name: "server-memory",
  async install() {
    await installPackage(folder, PACKAGE, VERSION);
    return `${VERSION} on ${node ? `Node ${await run([node, "--version"])}` : `Bun ${Bun.version}`}`;
  },
  prepare(home, corpus) {
    const file = join(home, "memory.jsonl");
    const records = [...corpus.concepts()].flatMap((concept) => [
      { type: "entity", ...entityOf(concept) },
      ...concept.links.map((link) => ({
        type: "relation",
        from: concept.name,
        to: placeOf(link).name,
        relationType: "see_also",
      })),
    ]);
    writeFileSync(file, records.map((record) => JSON.stringify(record)).join("\n"));
    const command = [node ?? process.execPath, join(folder, "node_modules", PACKAGE, "dist/index.js")];
    return {
      server: { command, env: environment(home, { MEMORY_FILE_PATH: file }) },
      search: (query) => ["search_nodes", { query }],
      add: (concept) => ["create_entities", { entities: [entityOf(concept)] }],
    };
  },
};

function entityOf({ name, type, title, description, paragraphs }: Concept): object {
  return { name, entityType: type, observations: [title, description, ...paragraphs] };
}
