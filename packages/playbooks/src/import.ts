import { basename } from "node:path";
import { messageOf } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import type { Edit, KnowledgeBase } from "@librarian/bundle";
import * as z from "zod";
import { filesIn, readTextFile } from "./import-files.ts";
import { type Manifest, toManifest } from "./manifest/manifest.ts";
import { playbookContent } from "./manifest/markdown.ts";
import { fromToml } from "./manifest/toml.ts";
import { nameKey } from "./names.ts";
import { freePath } from "./notes/filing.ts";
import { identityOf, noteContent } from "./notes/note-file.ts";
import { withoutSecrets } from "./secrets.ts";
import { ServerStore } from "./server-store.ts";
import { seededList } from "./tools/seed.ts";
import { toolsContent } from "./tools/tools-file.ts";
import { NOTE_BASES, NOTE_KINDS, type Note, type Server } from "./types.ts";

export { isMcpLibrarianFolder } from "./import-files.ts";

export interface Imported {
  /** They only create files: what the bundle already has stays as it is. */
  edits: Edit[];
  /** What was left out or altered, and why. */
  remarks: string[];
}

const optionalText = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

const learnedNote = z.object({
  timestamp: optionalText,
  tool: optionalText,
  topic: optionalText,
  kind: z.enum(NOTE_KINDS),
  basis: z.enum(NOTE_BASES),
  claim: z.string().trim().min(1),
  tags: z.array(z.string()).nullish(),
  possibly_stale: z.boolean().nullish(),
});

// `transport_descriptor` and `probe_status` are never read: they may hold a command line with its keys.
const indexEntry = z.object({
  summary: optionalText,
  category: optionalText,
  tools: z
    .array(
      z.object({
        name: z.string().trim().min(1),
        description: optionalText,
        arg_summary: z
          .object({ required: z.array(z.string()).optional(), properties: z.record(z.string(), z.string()).optional() })
          .nullish(),
      }),
    )
    .default([]),
});

/** An mcp-librarian folder as edits. It writes nothing, and one bad file or line spoils no other. */
export async function importMcpLibrarian(kb: KnowledgeBase, folder: string): Promise<Imported> {
  const { manifests, notes, index } = filesIn(folder);
  const importer = new Importer(new ServerStore(kb, "process:import"));
  if (index) await importer.attempt(index, () => importer.index(index));
  for (const file of manifests) await importer.attempt(file, () => importer.manifest(file));
  for (const file of notes) await importer.attempt(file, () => importer.notes(file));
  return { edits: importer.edits, remarks: importer.remarks };
}

class Importer {
  readonly edits: Edit[] = [];
  readonly remarks: string[] = [];
  readonly #servers = new Map<string, Server>();
  readonly #paths = new Set<string>();

  constructor(private readonly store: ServerStore) {}

  async attempt(place: string, step: () => Promise<void> | void): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.remarks.push(`${place} is left out: ${clip(oneLine(reasonFor(error)), 300)}`);
    }
  }

  async index(file: string): Promise<void> {
    const { servers } = z.object({ servers: z.record(z.string(), z.unknown()) }).parse(JSON.parse(readTextFile(file)));
    for (const [name, given] of Object.entries(servers)) {
      await this.attempt(`${name} in ${file}`, async () => {
        const entry = this.#redact(file, indexEntry.parse(given));
        const server = await this.#server(name);
        if (server.list || (entry.tools.length === 0 && !entry.summary)) return;
        const list = seededList({
          ...entry,
          tools: entry.tools.map(({ arg_summary, ...tool }) => ({ ...tool, ...arg_summary })),
        });
        const content = toolsContent(server.name, { ...list, source: "imported" });
        this.#add(this.store.edit(content, this.store.pathFor(server, "tools.md")));
      });
    }
  }

  async manifest(file: string): Promise<void> {
    const server = await this.#server(basename(file).replace(/\.toml$/i, ""));
    const manifest = this.#redact(file, this.#readManifest(file));
    if (!server.playbook) {
      this.#add(this.store.edit(playbookContent(server.name, manifest), this.store.pathFor(server, "playbook.md")));
    } else if (!Bun.deepEquals(server.playbook.manifest, manifest)) {
      this.remarks.push(
        `${file} is left out: ${server.playbook.path} exists. Merge them by hand, or delete it and import again.`,
      );
    }
  }

  async notes(file: string): Promise<void> {
    const server = await this.#server(basename(file).replace(/\.jsonl$/i, ""));
    const filed = new Set(server.notes.map(identityOf));
    const lines = readTextFile(file).split(/\r\n|\r|\n/);
    for (const [at, line] of lines.entries()) {
      if (!line.trim()) continue;
      await this.attempt(`Line ${at + 1} of ${file}`, () => {
        const { timestamp, tags, possibly_stale, ...rest } = this.#redact(file, learnedNote.parse(JSON.parse(line)));
        const note: Note = {
          ...rest,
          tags: tags ?? [],
          stale: possibly_stale ? "the tool's arguments changed" : undefined,
        };
        if (filed.has(identityOf(note))) return;
        const filedAt = Date.parse(timestamp ?? "") ? new Date(timestamp ?? "") : undefined;
        const path = freePath(this.store, server, note, this.#paths);
        this.#add(this.store.edit(noteContent(server.name, note), path, undefined, filedAt));
      });
    }
  }

  /** A manifest that cannot be read is still someone's work, so it is kept whole as a topic. */
  #readManifest(file: string): Manifest {
    const source = readTextFile(file);
    try {
      return fromToml(source, liftGotchas);
    } catch (error) {
      if (!source.trim()) throw error;
      this.remarks.push(`${file} is kept as text, under the topic "original": ${clip(oneLine(messageOf(error)), 300)}`);
      const body = `~~~~toml\n${source.trim()}\n~~~~`;
      return toManifest({ topics: [{ name: "original", title: "The manifest as it was imported", body }] });
    }
  }

  async #server(name: string): Promise<Server> {
    const server = this.#servers.get(nameKey(name)) ?? (await this.store.serverOrNew(name));
    this.#servers.set(nameKey(name), server);
    return server;
  }

  #redact<T>(file: string, data: T): T {
    const { clean, notice } = withoutSecrets(data);
    if (notice && !this.remarks.includes(`${file}: ${notice}`)) this.remarks.push(`${file}: ${notice}`);
    return clean;
  }

  #add(edit: Edit): void {
    if (this.#paths.has(edit.path)) throw new Error(`another file already gives ${edit.path}.`);
    this.#paths.add(edit.path);
    this.edits.push(edit);
  }
}

function reasonFor(error: unknown): string {
  // The JSON parser's own message may quote the file, and so a secret.
  if (error instanceof SyntaxError) return "it is not JSON.";
  return error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
}

/** Moves `gotchas` to the top level. Many real manifests have it below a header by mistake. */
function liftGotchas(data: Record<string, unknown>): unknown {
  const tables = Object.values(data)
    .flat()
    .filter((table) => typeof table === "object") as Record<string, unknown>[];
  const gotchas = [data, ...tables].flatMap((table) => table.gotchas ?? []);
  for (const table of tables) delete table.gotchas;
  return { ...data, gotchas };
}
