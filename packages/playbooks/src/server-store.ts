import { posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { Commit, Concept, Edit, KnowledgeBase } from "@librarian/bundle";
import { isRepoPath } from "@librarian/bundle/read-only";
import { conceptBytes, type FileContent, textField } from "./concept-file.ts";
import { readPlaybook } from "./manifest/markdown.ts";
import { checkServerName, folderOf, nameKey } from "./names.ts";
import { readNote } from "./notes/note-file.ts";
import { readTools } from "./tools/tools-file.ts";
import { type Server, type Stored, TYPES } from "./types.ts";

export type Reader = Pick<KnowledgeBase, "find" | "read">;

/** What one file says of its server. */
type ServerFile = Server & { path: string; hash: string };

/**
 * Reads and writes the playbooks, tool lists and notes of a bundle's servers. A file is parsed again only when it
 * changes.
 */
export class ServerStore {
  #files = new Map<string, ServerFile>();
  #servers = new Map<string, { version: string; server: Server }>();

  constructor(
    readonly kb: KnowledgeBase,
    readonly actor: string,
    /** Whether a client lists this name. Such a name is accepted unchecked, since some hold a slash: `acme/tools`. */
    private readonly isConfigured = (_name: string): boolean => false,
  ) {}

  /**
   * Every server, by name, as the index knows it. One that has not changed is the same object as last time. Pass a
   * `reader` that has a team's files only to show a server: nothing here writes those.
   */
  async servers(reader: Reader = this.kb): Promise<Server[]> {
    const files = (await reader.find({ type: Object.values(TYPES) })).flatMap(({ path, hash }) => {
      const known = this.#files.get(path);
      return known?.hash === hash ? known : readServerFile(reader, path);
    });
    this.#files = new Map(files.map((file) => [file.path, file]));
    const servers = [...Map.groupBy(files, (file) => nameKey(file.name))].map(([key, own]) => {
      const version = own.map(({ path, hash }) => path + hash).join();
      const known = this.#servers.get(key);
      return [key, known?.version === version ? known : { version, server: mergeFiles(own) }] as const;
    });
    this.#servers = new Map(servers);
    return servers.map(([, { server }]) => server).sort((a, b) => a.name.localeCompare(b.name));
  }

  /** One server as it is on disk now. */
  async server(name: string, reader: Reader = this.kb): Promise<Server | undefined> {
    await this.servers(reader);
    const isOwn = (server: Server) => nameKey(server.name) === nameKey(name);
    const indexed = [...this.#files.values()].filter(isOwn).map((file) => file.path);
    const usual = ["playbook.md", "tools.md"].map((file) => `${folderOf(name.trim())}/${file}`);
    return serversAt(reader, [...new Set([...indexed, ...usual])]).find(isOwn);
  }

  /** The server of this name, or an empty one. Throws a `UserError` if the name is new and not valid. */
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
  edit(content: FileContent, path: string, existing?: Stored<object>, at = this.kb.now()): Edit {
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
export function serversAt(kb: Pick<KnowledgeBase, "read">, paths: string[]): Server[] {
  const files = paths.flatMap((path) => readServerFile(kb, path));
  return [...Map.groupBy(files, (file) => nameKey(file.name)).values()].map(mergeFiles);
}

function readServerFile(kb: Pick<KnowledgeBase, "read">, path: string): ServerFile[] {
  try {
    const concept = kb.read(path);
    return concept ? toServerFile(concept) : [];
  } catch (error) {
    // One unreadable file hides no other; memory_status reports it.
    if (error instanceof UserError) return [];
    throw error;
  }
}

function toServerFile(concept: Concept): ServerFile[] {
  const { path, hash, bytes, frontmatter, body } = concept;
  const is = (type: string) => concept.types.some((own) => nameKey(own) === nameKey(type));
  const folder = posix.basename(posix.dirname(path).replace(/\/notes$/, ""));
  const name = textField(frontmatter, "server")?.trim() || folder || concept.title;
  const file = { name, path, hash, notes: [] };
  if (is(TYPES.playbook)) return [{ ...file, playbook: { manifest: readPlaybook(frontmatter, body), path, bytes } }];
  // Teammates run other servers, and other versions of them, so a tool list is always one's own.
  if (is(TYPES.tools) && isRepoPath(path)) return [];
  if (is(TYPES.tools)) return [{ ...file, list: { ...readTools(frontmatter, body), path, bytes } }];
  const note = is(TYPES.note) ? readNote(concept) : undefined;
  return note?.claim ? [{ ...file, notes: [{ ...note, path, bytes }] }] : [];
}

function withGotchasOf(other: Server["playbook"], playbook: Server["playbook"]): Server["playbook"] {
  if (!other || !playbook || other === playbook) return playbook;
  const gotchas = [...new Set([...playbook.manifest.gotchas, ...other.manifest.gotchas])];
  return { ...playbook, manifest: { ...playbook.manifest, gotchas } };
}

/**
 * Merges one server's files. Of two playbooks or tool lists the shorter path wins, since a sync tool's copy has a
 * longer name. One's own playbook wins over the team's, and gains its gotchas.
 */
function mergeFiles(files: ServerFile[]): Server {
  const ordered = files.toSorted(
    (a, b) => Number(isRepoPath(a.path)) - Number(isRepoPath(b.path)) || a.path.length - b.path.length,
  );
  const playbook = ordered.find((file) => file.playbook);
  const teams = ordered.find((file) => file.playbook && isRepoPath(file.path))?.playbook;
  const list = ordered.find((file) => file.list);
  const notes = files.flatMap((file) => file.notes).sort((a, b) => (b.filedAt ?? "").localeCompare(a.filedAt ?? ""));
  return {
    name: (list ?? playbook ?? ordered[0])?.name ?? "",
    playbook: withGotchasOf(teams, playbook?.playbook),
    list: list?.list,
    notes,
  };
}
