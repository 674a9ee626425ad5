import { CombinedNotes, type TeamBase, teamActor, toRepoPath } from "@librarian/bundle/team";
import type { WriteReply } from "../filing/reply.ts";
import type { Memory } from "../types.ts";

/** A memory that reads and writes a checkout alone, by paths from its root. It must never be given an inbox note. */
export type TeamMemory = Memory & { kb: TeamBase };

/** Throws a `UserError` where the caller has no team notes. */
export async function teamMemory(memory: Memory): Promise<TeamMemory> {
  const kb = memory.notes.teamBase();
  const notes = new CombinedNotes(kb, { checkout: kb.team.checkout });
  return { ...memory, kb, notes, actor: await teamActor(kb, memory.actor) };
}

/** A reply about the checkout, with its paths as callers name them. */
export function forCaller({ kb }: TeamMemory, reply: WriteReply): WriteReply {
  const notePath = new RegExp(`(?<![^\\s(\`])${RegExp.escape(kb.team.folder)}/`, "g");
  const text = reply.text.replace(notePath, toRepoPath);
  const files = reply.files.map((file) => ({ ...file, path: toRepoPath(file.path) }));
  const reminder =
    files.length > 0 ? "\nIt is in the working tree, not committed: teammates get it once it is merged." : "";
  return { ...reply, text: text + reminder, files };
}
