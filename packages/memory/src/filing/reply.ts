import { UserError } from "@librarian/base/errors";
import { type Waiting, within } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import type { ChangeHeader } from "@librarian/bundle";
import { joinLines, redactionNote } from "../input.ts";
import type { Reply } from "../types.ts";

export interface WriteReply extends Reply {
  /** `filed`: stored in a concept. `filing`: in the inbox, and a worker is filing it. `inbox`: left for a later run. */
  state: "filed" | "filing" | "inbox";
  /** The inbox note, while there is one. */
  note?: string;
  files: ChangeHeader["files"];
  /** For `librarian undo`. */
  changeId?: string;
  traceId?: string;
  redacted: string[];
  warnings: string[];
}

export function writeReply(text: string, fields: Omit<WriteReply, "text">): WriteReply {
  const remedy = "If that is no secret, a person can store it with `librarian add` or `update` and --keep-secrets.";
  const redaction = fields.redacted.length > 0 && `${redactionNote(fields.redacted)} ${remedy}`;
  return { text: joinLines(text, redaction, ...fields.warnings), ...fields };
}

/** What a change did, on one line. */
export function printFiles(files: ChangeHeader["files"], id: string): string {
  const done = files.map(({ path, action }) => `${action}d ${path}`);
  return `Change ${id}: ${clip(done.join(", "), 2000) || "removed the inbox note"}.`;
}

/** Waits for a write, which is slow only while another process holds the bundle. It is never given less than 5 s. */
export async function waitForWrite<T>(write: Promise<T>, { deadline }: Waiting): Promise<T> {
  const result = await within(write, { deadline: deadline && Math.max(deadline, Date.now() + 5000) });
  if (result === undefined)
    throw new UserError("The bundle is busy, so this is not saved yet. Make the same call again.");
  return result;
}
