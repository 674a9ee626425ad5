import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { encode, readText, withEol } from "@librarian/base/encoding";
import { codeOf } from "@librarian/base/errors";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";
import { type Fields, listOf, MAX_CONCEPT_BYTES, outline, printConcept } from "@librarian/okf";
import { readForeignFrontmatter } from "@librarian/okf/foreign-frontmatter";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { normalizePath } from "../paths.ts";
import { listProposals } from "../proposals/store.ts";
import { fileNameOf, hermesConcepts } from "./from-hermes.ts";
import { type ProposalOutcome, stageImport } from "./import.ts";

/** A file in which a client keeps its own memory. */
export interface ClientFile {
  client: string;
  file: string;
  /** Its path as people read it, with `~` for the home folder. */
  origin: string;
  project?: string;
}

interface DistinctFile {
  source: ClientFile;
  whole: string;
  clients: string[];
}

const NAME = "your clients' memory files";

/** A line of Claude Code's `MEMORY.md` that only points to a file beside it, which is imported itself. */
const POINTER = /^[-*] \[[^\]\n]*\]\(([^)/\n]+\.md)\).*\n?/gm;

/**
 * Stages clients' memory files as one proposal. A note's path follows from its file's, or in Hermes from its entry.
 * A path that an import has staged before is left out, so a note that was since moved or deleted does not come back.
 */
export async function importClientFiles(
  kb: KnowledgeBase,
  files: ClientFile[],
  { keepSecrets = false, remarks = [] as string[] } = {},
): Promise<ProposalOutcome> {
  const notes = [...remarks];
  const imports = (await listProposals(kb)).filter(({ kind }) => kind === "import");
  const pathsOf = (wanted: string) =>
    new Set(imports.filter(({ status }) => status === wanted).flatMap(({ paths }) => paths));
  const [waiting, applied] = [pathsOf("pending"), pathsOf("applied")];
  const concepts = new Map<string, string>();
  let someWait = false;
  for (const { source, whole, clients } of distinctFiles(files, notes)) {
    const { text, found } = keepSecrets ? { text: whole, found: [] } : redact(whole);
    const all = conceptsOf(source, text, clients);
    const fresh = all.filter(([path]) => !waiting.has(path) && !applied.has(path) && !existsSync(kb.root + path));
    someWait ||= all.some(([path]) => waiting.has(path));
    if (fresh.length > 0 && found.length > 0)
      notes.push(`Secrets were redacted in ${source.origin} (${found.join(", ")}).`);
    for (const [path, concept] of fresh) concepts.set(path, concept);
  }
  if (concepts.size === 0) {
    const state = someWait ? "waits for review in `librarian web`" : "was imported before";
    return { ran: false, reason: [`There is nothing new in ${NAME}: each ${state}.`, ...notes].join(" ") };
  }
  const staged = [...concepts].map(([path, concept]) => ({ path, bytes: encode(concept) }));
  return stageImport(kb, { name: NAME, files: staged, addsOnly: true, notes });
}

/** Each text once, with all the clients that load it. People often link `AGENTS.md` to `CLAUDE.md`, or copy it. */
function distinctFiles(files: ClientFile[], notes: string[]): DistinctFile[] {
  const distinct = new Map<string, DistinctFile>();
  for (const source of files) {
    const whole = readMemoryFile(source, notes);
    const key = JSON.stringify([source.project, whole.trim()]);
    const first = distinct.get(key) ?? { source, whole, clients: [] };
    if (!first.clients.includes(source.client)) first.clients.push(source.client);
    distinct.set(key, first);
  }
  return [...distinct.values()];
}

/** A file that cannot be imported counts as empty, and is named in `notes`. */
function readMemoryFile({ file, origin }: ClientFile, notes: string[]): string {
  try {
    if (statSync(file).size <= MAX_CONCEPT_BYTES) return withEol(readText(readFileSync(file)));
    notes.push(`Left out ${origin}: it is too large for one note.`);
  } catch (error) {
    if (!codeOf(error)) throw error;
    notes.push(`Left out ${origin}: it cannot be read (${codeOf(error)}).`);
  }
  return "";
}

/** Each concept's path and text. Of a file's own frontmatter only the words are taken, so it cannot pin itself. */
function conceptsOf(
  { client, file, origin, project }: ClientFile,
  text: string,
  clients: string[],
): [string, string][] {
  const marks = { ...(project && { project }), loaded_by: clients, imported_from: origin };
  if (client === "hermes") return hermesConcepts(file, text, "/hermes", marks);

  const { block, values } = readForeignFrontmatter(text, (fields: Fields) => ({
    name: listOf(fields.name),
    description: listOf(fields.description),
    paths: listOf(fields.paths),
  }));
  const isPointer = (target: string) => basename(file) === "MEMORY.md" && existsSync(`${dirname(file)}/${target}`);
  const body = text.slice(block?.bodyStart).replace(POINTER, (line, target) => (isPointer(target) ? "" : line));
  const description = wordsOf(values.description);
  if (!description && !/^[^#\s]/m.test(body.replace(/^[ \t]+/gm, ""))) return [];

  const stem = basename(file, ".md");
  const title = clip(wordsOf(values.name) || outline(body).headings[0]?.text || stem, 120);
  const scope = values.paths.length > 0 ? `Applies to: ${wordsOf(values.paths, ", ")}\n\n` : "";
  const fields = { type: "Note", title, ...(description && { description }), tags: [client], ...marks };
  const path = normalizePath(`/imported/${client}/${fileNameOf(stem, origin)}`);
  return [[path, printConcept(fields, scope + body.replace(/^\n+/, ""))]];
}

function wordsOf(values: unknown[], separator = " "): string {
  return oneLine(values.filter((value) => typeof value !== "object").join(separator));
}
