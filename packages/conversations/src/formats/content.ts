import type { Entry } from "../types.ts";

/** A message's content: a text, or blocks of any kind. */
export type Content<Block = object> = string | (Block & { type?: string; text?: string })[] | null | undefined;

/** Text that a client or a hook adds to a message. */
const ADDED =
  /<(system-reminder|system-notice|librarian-notes|memory-context|ide_\w+|environment_context)\b[^<>]*>[\s\S]*?(?:<\/\1>|$)/g;
/** How a message starts that a client wrote in the person's or the agent's name. */
const NOT_SAID =
  /^(?:<(?:command-|local-command-|bash-|task-notification|teammate-message|user-prompt-submit-hook|user_shell_command|hook_prompt|turn_aborted)|\[(?:Request interrupted|PRIOR CONTEXT|CONTEXT COMPACTION|CONTEXT SUMMARY|SYSTEM:|System:|IMPORTANT:|Your active task list))/;

/** The text blocks of some content. Images, thinking, calls and results are left out. */
export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  const texts = (content ?? []).filter(({ type }) => type?.toLowerCase() === "text");
  return texts.map(({ text }) => text).join("\n");
}

/** The entry for what someone said in a message, if they said anything. */
export function said(kind: "person" | "agent", at: string, content: Content): Entry[] {
  const text = textOf(content).replace(ADDED, "").trim();
  return text && !NOT_SAID.test(text) ? [{ kind, at, text }] : [];
}

/** The entry for a call of a shell tool. */
export function command(id: string | undefined, text: unknown): Entry[] {
  return id && typeof text === "string" ? [{ kind: "command", id, text }] : [];
}

/** A record's time in one form. Throws when it has none. */
export function instant(timestamp: string | number): string {
  return new Date(timestamp).toISOString();
}
