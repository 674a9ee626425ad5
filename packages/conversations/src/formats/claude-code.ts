import type { Entry } from "../types.ts";
import { type Content, command, instant, said, textOf } from "./content.ts";

interface Block {
  id?: string;
  name?: string;
  input?: { command?: unknown };
  tool_use_id?: string;
  is_error?: boolean;
  content?: Content;
}

interface ClaudeCodeRecord {
  type: string;
  timestamp: string;
  sessionId?: string;
  cwd?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  message?: { content: Content<Block> };
  attachment?: { type: string; commandMode?: string; prompt?: Content };
}

export function claudeCodeEntries(record: ClaudeCodeRecord): Entry[] {
  if (record.isSidechain || record.isMeta || record.isCompactSummary || record.isApiErrorMessage) return [];
  const { type, attachment } = record;
  // What a person types while the agent is at work is stored as an attachment.
  if (attachment?.type === "queued_command" && attachment.commandMode === "prompt") {
    return said("person", instant(record.timestamp), attachment.prompt);
  }
  if (type !== "user" && type !== "assistant") return [];
  const at = instant(record.timestamp);
  const content = record.message?.content;
  const blocks = Array.isArray(content) ? content : [];
  const results = blocks.flatMap(({ tool_use_id: id, is_error: failed = false, content }): Entry[] =>
    id ? [{ kind: "result", at, id, failed, output: failed ? textOf(content) : "" }] : [],
  );
  return [
    { kind: "session", id: record.sessionId, folder: record.cwd },
    ...(results.length > 0 ? results : said(type === "user" ? "person" : "agent", at, content)),
    ...blocks.flatMap(({ id, name, input }) => (name === "Bash" ? command(id, input?.command) : [])),
  ];
}
