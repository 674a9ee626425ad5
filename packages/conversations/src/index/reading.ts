import { sha256 } from "@librarian/base/hash";
import { forIndex } from "@librarian/base/model-text";
import { clip, oneLine } from "@librarian/base/text";
import type { LeftOut } from "../left-out.ts";
import { afterCommand, errorCodesIn, type Ran } from "../moments/fixes.ts";
import { momentIn } from "../moments/statements.ts";
import type { Client, Entry, Place, Turn } from "../types.ts";

const TURN_CHARS = 20_000;
/** A text is masked this far before it is cut, so that no secret is cut in two. */
const MASKED_CHARS = 100_000;
/** A longer command is a script, and no lesson. */
const COMMAND_CHARS = 400;
const MAX_RUNNING = 20;

/** What is carried from one record of a transcript to the next, and from one run to the next. */
export interface Reading {
  session?: string;
  isSubAgent?: boolean;
  hasAgentActed?: boolean;
  /** Every folder that the conversation has been in, the current one last. */
  places: Place[];
  running: { id: string; command: string }[];
  recent: Ran[];
  skipped: number;
}

export interface Context {
  client: Client;
  leftOut: LeftOut;
  projectOf(folder: string): string | undefined;
}

export function newReading(): Reading {
  return { places: [], running: [], recent: [], skipped: 0 };
}

/** Moves `reading` past one entry, and returns the turn that the entry makes, if any. */
export function takeEntry(reading: Reading, entry: Entry, context: Context): Turn | undefined {
  if (reading.isSubAgent) return undefined;
  if (entry.kind === "agent" || entry.kind === "command") reading.hasAgentActed = true;
  switch (entry.kind) {
    case "session": {
      const { id, folder, isSubAgent } = entry;
      if (typeof id === "string") reading.session ??= id;
      reading.isSubAgent = isSubAgent;
      if (typeof folder !== "string" || reading.places.at(-1)?.folder === folder) return undefined;
      const others = reading.places.filter((place) => place.folder !== folder);
      reading.places = [...others, { folder, project: context.projectOf(folder) }];
      return undefined;
    }
    case "command": {
      if (entry.text.length > COMMAND_CHARS || context.leftOut.hasPhrase(entry.text)) return undefined;
      const command = oneLine(forIndex(entry.text));
      reading.running = [...reading.running, { id: entry.id, command }].slice(-MAX_RUNNING);
      return undefined;
    }
    case "result": {
      const call = reading.running.find(({ id }) => id === entry.id);
      if (!call) return undefined;
      reading.running = reading.running.filter((other) => other !== call);
      const errors = entry.failed ? errorCodesIn(masked(entry.output)) : undefined;
      const kept = errors?.filter((code) => !context.leftOut.hasPhrase(code));
      const { recent, fix } = afterCommand(reading.recent, { command: call.command, errors: kept });
      reading.recent = recent;
      return fix ? turnOf(reading, { role: "fix", at: entry.at, text: fix }, context) : undefined;
    }
    default:
      return turnOf(reading, { role: entry.kind, at: entry.at, text: entry.text }, context);
  }
}

function turnOf(reading: Reading, said: Pick<Turn, "role" | "at" | "text">, context: Context): Turn | undefined {
  const { client, leftOut } = context;
  const { role, at } = said;
  const text = masked(said.text);
  const path = `conversation:${sha256(`${client} ${at} ${role} ${text}`).slice(0, 12)}`;
  if (leftOut.turns.has(path) || leftOut.hasPhrase(said.text.slice(0, MASKED_CHARS))) return undefined;
  const { folder = "", project = null } = reading.places.at(-1) ?? {};
  const statement = role === "person" ? momentIn(text, reading.hasAgentActed ?? false) : null;
  return { path, client, folder, project, at, role, text, moment: role === "fix" ? role : statement };
}

function masked(text: string): string {
  return clip(forIndex(text.slice(0, MASKED_CHARS).toWellFormed()), TURN_CHARS);
}
