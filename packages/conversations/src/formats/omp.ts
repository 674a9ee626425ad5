import type { Entry } from "../types.ts";
import { type Content, command, instant, said, textOf } from "./content.ts";

interface OmpRecord {
  type: string;
  id?: string;
  timestamp: string;
  cwd?: string;
  message?: {
    role: string;
    content: Content<{ id?: string; name?: string; arguments?: { command?: unknown } }>;
    attribution?: string;
    synthetic?: boolean;
    toolCallId?: string;
    isError?: boolean;
  };
}

export function ompEntries({ type, id, timestamp, cwd, message }: OmpRecord): Entry[] {
  if (type === "session") return [{ kind: "session", id, folder: cwd }];
  if (type !== "message" || !message || message.synthetic) return [];
  const { role, content, attribution = "user", toolCallId, isError: failed = false } = message;
  const at = instant(timestamp);
  if (role === "user") return attribution === "user" ? said("person", at, content) : [];
  if (toolCallId) return [{ kind: "result", at, id: toolCallId, failed, output: failed ? textOf(content) : "" }];
  if (role !== "assistant") return [];
  const calls = Array.isArray(content) ? content.filter(({ name }) => name === "bash") : [];
  return [...said("agent", at, content), ...calls.flatMap((call) => command(call.id, call.arguments?.command))];
}
