import { readPlaybook } from "../manifest/markdown.ts";
import type { ListedServer } from "../types.ts";
import guide from "./guide.md" with { type: "text" };

/** Librarian's own playbook, shown like any other. */
export function ownPlaybook(): ListedServer {
  const manifest = readPlaybook({ description: "Playbooks and learned notes for your other MCP servers." }, guide);
  return { name: "librarian", clients: [], notes: [], playbook: { manifest, path: "", bytes: new Uint8Array() } };
}
