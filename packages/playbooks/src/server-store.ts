import { posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { Commit, Concept, Edit, KnowledgeBase } from "@librarian/bundle";
import { type Content, conceptBytes, textField } from "./concept-file.ts";
import { readPlaybook } from "./manifest/markdown.ts";
import { checkServerName, folderOf, keyOf } from "./names.ts";
import { readNote } from "./notes/note-file.ts";
import { readTools } from "./tools/tools-file.ts";
import { type Server, type Stored, TYPES } from "./types.ts";

/** What one file says of its server. */
type Part = Server & { path: string; hash: string };

/** The servers in a bundle. A file is parsed once for each version of it. */
export class Shelf {
  #parts = new Map<string, Part>();
  #servers = new Map<string, { version: string; server: Server }>();

  constructor(
    readonly kb: KnowledgeBase,
    readonly actor: string,
    /** Whether a client lists this name, which then needs no check: some name a server by its repository. */
    private readonly isConfigured = (_name: string): boolean => false,
  ) {}

  /** Every server, by name, as the index knows it. One that has not changed is the same object as last time. */
  async servers(): Promise<Server[]> {
    const parts = (await this.kb.find({ type: Object.values(TYPES) })).flatMap(({ path, hash }) => {
      const known = this.#parts.get(path);
      return known?.hash === hash ? known : readPart(this.kb, path);
    });
    this.#parts = new Map(parts.map((part) => [part.path, part]));
    const servers = [...Map.groupBy(parts, (part) => keyOf(part.name))].map(([key, own]) => {
      const version = own.map(({ path, hash }) => path + hash).join();
      const known = this.#servers.get(key);
      return [key, known?.version === version ? known : { version, server: assemble(own) }] as const;
    });
    this.#servers = new Map(servers);
    return servers.map(([, { server }]) => server).sort((a, b) => a.name.localeCompare(b.name));
  }

  /** One server as it is on disk now. */
  async server(name: string): Promise<Server | undefined> {
    await this.servers();
    const isOwn = (server: Server) => keyOf(server.name) === keyOf(name);
    const indexed = [...this.#parts.values()].filter(isOwn).map((part) => part.path);
    const usual = ["playbook.md", "tools.md"].map((file) => `${folderOf(name.trim())}/${file}`);
    return serversAt(this.kb, [...new Set([...indexed, ...usual])]).find(isOwn);
  }

  /** One server, or an empty one if the name will do for a new entry. */
  async serverOrNew(name: string): Promise<Server> {
    const known = await this.server(name);
    return known ?? { name: this.isConfigured(name) ? name.trim() : checkServerName(name), notes: [] };
  }

  /** Where a server's file of this name goes: beside its other files, wherever a person has moved those. */
  pathFor(server: Server, file: string): string {
    const main = server.playbook ?? server.list;
    const folder = main && posix.dirname(main.path);
    const usual = folderOf(server.name);
    return `${folder && posix.basename(folder) === posix.basename(usual) ? folder : usual}/${file}`;
  }

  /** The edit that gives a file new content, or creates it at `path`. */
  edit(content: Content, path: string, existing?: Stored<object>, at = this.kb.now()): Edit {
    if (!existing && this.kb.readFile(path)) {
      const remedy = `Move it, or set \`type: ${content.type}\` and \`server: ${content.server}\` in its frontmatter.`;
      throw new UserError(`${path} is in the way: it is not the ${content.type} of ${content.server}. ${remedy}`);
    }
    const after = conceptBytes(content, { by: this.actor, at }, existing?.bytes);
    return { path: existing?.path ?? path, before: existing?.bytes ?? null, after };
  }

  /** Commits, and returns `reply` with any warnings. Inside the bundle's lock, pass its `commit`. */
  async save(summary: string, edits: Edit[], reply: string, commit?: Commit): Promise<string> {
    const change = { actor: this.actor, summary, edits };
    const { warnings } = await (commit ? commit(change) : this.kb.commit(change));
    return [reply, ...warnings].join("\n");
  }
}

/** The servers that these files describe, read from the disk alone. */
export function serversAt(kb: KnowledgeBase, paths: string[]): Server[] {
  const parts = paths.flatMap((path) => readPart(kb, path));
  return [...Map.groupBy(parts, (part) => keyOf(part.name)).values()].map(assemble);
}

function readPart(kb: KnowledgeBase, path: string): Part[] {
  try {
    const concept = kb.read(path);
    return concept ? partOf(concept) : [];
  } catch (error) {
    // One unreadable file hides no other; memory_status reports it.
    if (error instanceof UserError) return [];
    throw error;
  }
}

function partOf(concept: Concept): Part[] {
  const { path, hash, bytes, frontmatter, body } = concept;
  const is = (type: string) => concept.types.some((own) => keyOf(own) === keyOf(type));
  const folder = posix.basename(posix.dirname(path).replace(/\/notes$/, ""));
  const name = textField(frontmatter, "server")?.trim() || folder || concept.title;
  const part = { name, path, hash, notes: [] };
  if (is(TYPES.playbook)) return [{ ...part, playbook: { manifest: readPlaybook(frontmatter, body), path, bytes } }];
  if (is(TYPES.tools)) return [{ ...part, list: { ...readTools(frontmatter, body), path, bytes } }];
  return is(TYPES.note) ? [{ ...part, notes: [{ ...readNote(concept), path, bytes }] }] : [];
}

/** Of two playbooks or tool lists, the one with the shorter path counts: a sync's copy has a longer one. */
function assemble(parts: Part[]): Server {
  const ordered = parts.toSorted((a, b) => a.path.length - b.path.length);
  const [playbook, list] = [ordered.find((part) => part.playbook), ordered.find((part) => part.list)];
  const notes = parts.flatMap((part) => part.notes).sort((a, b) => (b.filedAt ?? "").localeCompare(a.filedAt ?? ""));
  return { name: (list ?? playbook ?? ordered[0])?.name ?? "", playbook: playbook?.playbook, list: list?.list, notes };
}
