import { closeSync, existsSync, openSync, readdirSync } from "node:fs";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { z } from "zod";
import { printRows, readHead, readLargeJson, StoredString } from "../large-json.ts";
import { STATE, statOf } from "../paths.ts";
import { PROPOSAL_STATUSES, type Proposal, type ProposalHeader } from "./types.ts";

export const PROPOSALS = `${STATE}/dream-proposals`;
const VERSION = 2;
const ID = /^[A-Za-z0-9-]{1,100}$/;

const textOrNull = z.string().nullable().default(null);
const fileText = z.preprocess(
  (text) => (text instanceof StoredString ? [...text.pieces()].join("") : text),
  textOrNull,
);
const editSchema = z.object({
  path: z.string(),
  action: z.enum(["create", "update", "delete"]),
  encoding: z.literal("base64").optional(),
  summary: z.string().optional(),
  movedFrom: z.string().optional(),
  group: z.string().optional(),
  inPayloads: z.literal(true).optional(),
  before: fileText,
  after: fileText,
  applied: fileText,
  beforeHash: textOrNull,
  afterHash: textOrNull,
  appliedHash: textOrNull,
});
/** Our own fields are optional, so that the proposals of other programs that use this format open too. */
const headerSchema = z.object({
  status: z.enum(PROPOSAL_STATUSES),
  kind: z.enum(["dream", "add", "update", "maintain", "import", "compact", "learn"]).catch("dream"),
  createdAt: z.string(),
  updatedAt: z.string(),
  instruction: z.string().default(""),
  summary: z.string().default(""),
  reasons: z.array(z.string()).default([]),
  paths: z.array(z.string()),
  digest: z.string().optional(),
  partOf: z.string().optional(),
  restId: z.string().optional(),
  waiting: z.array(z.string()).optional(),
  signals: z.array(z.string()).optional(),
  basis: z.record(z.string(), z.string()).optional(),
  traceId: z.string().optional(),
  sessionId: z.string().optional(),
  error: z.string().optional(),
});
const proposalSchema = headerSchema
  .omit({ paths: true })
  .extend({ edits: z.array(editSchema), indexes: z.array(editSchema).optional() });

export function proposalPath(id: string): string {
  return `${PROPOSALS}/${id}.json`;
}

/** The ids of the stored proposals, newest first. */
export function proposalIds(root: string): string[] {
  if (!existsSync(root + PROPOSALS)) return [];
  return readdirSync(root + PROPOSALS, { withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? [entry.name] : []))
    .flatMap((name) => (name.endsWith(".json") && ID.test(name.slice(0, -5)) ? [name.slice(0, -5)] : []))
    .sort()
    .reverse();
}

export function printProposal({ id, status, edits, indexes, ...rest }: Proposal): Buffer {
  const parts = printRows({ version: VERSION, id, status, ...rest }, indexes ? { edits, indexes } : { edits });
  return Buffer.concat([...parts.map((part) => Buffer.from(part))]);
}

/** A stored proposal. One whose file cannot be read is `failed`, has no edits, and is marked `damaged`. */
export function loadProposal(root: string, id: string): Proposal & { damaged?: true } {
  return withFile(root, id, (descriptor) => {
    try {
      const json = readLargeJson(descriptor, ["before", "after", "applied"]);
      checkVersion(id, json);
      const stored = proposalSchema.parse(json);
      return { id, ...stored, paths: stored.edits.map(({ path }) => path) };
    } catch (cause) {
      if (!(cause instanceof SyntaxError || cause instanceof z.ZodError)) throw cause;
      const at = (statOf(root + proposalPath(id))?.mtime ?? new Date()).toISOString();
      const why = cause instanceof z.ZodError ? `${cause.issues[0]?.path.join(".")} is wrong` : messageOf(cause);
      const error = `Its file is damaged (${why}), so it cannot be used.`;
      const blank = { instruction: "", summary: "", reasons: [], paths: [], edits: [] };
      return { id, status: "failed", kind: "dream", createdAt: at, updatedAt: at, ...blank, error, damaged: true };
    }
  });
}

/** A proposal's header, which is the first line of a file that we wrote. */
export function loadHeader(root: string, id: string): ProposalHeader {
  const header = headerSchema.safeParse(withFile(root, id, readHead));
  return header.success ? { id, ...header.data } : headerOf(loadProposal(root, id));
}

/** The ids of the proposals that waited when this one was made. Undefined when its file does not say. */
export function loadWaiting(root: string, id: string): string[] | undefined {
  const head = withFile(root, id, readHead) as { version?: unknown } | undefined;
  // Version 1 made no proposal while another waited.
  return head?.version === 1 ? [] : headerSchema.safeParse(head).data?.waiting;
}

export function headerOf({ edits, indexes, damaged, ...header }: Proposal & { damaged?: true }): ProposalHeader {
  return header;
}

function checkVersion(id: string, stored: unknown): void {
  if (Number((stored as { version?: unknown } | null)?.version) > VERSION) {
    throw new UserError(`Proposal ${id} was written by a later Librarian. Update this one to open it.`, "conflict");
  }
}

function withFile<T>(root: string, id: string, read: (descriptor: number) => T): T {
  const missing = new UserError("There is no such proposal. The Dreams view lists those that exist.", "not-found");
  if (!ID.test(id)) throw missing;
  let descriptor: number;
  try {
    descriptor = openSync(root + proposalPath(id), "r");
  } catch (error) {
    throw codeOf(error) === "ENOENT" ? missing : error;
  }
  try {
    return read(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
