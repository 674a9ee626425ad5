import type { Entry } from "../types.ts";
import { type Content, command, instant, said } from "./content.ts";

interface Item {
  type: string;
  id: string;
  content?: Content;
  command?: string[];
  status?: string;
  aggregated_output?: string;
}

interface CodexRecord {
  type: string;
  timestamp: string;
  payload?: {
    type?: string;
    id?: string;
    cwd?: string;
    parent_thread_id?: string;
    source?: string | { subagent?: unknown };
    message?: string;
    item?: Item;
  };
}

/** Only events are read. A `response_item` repeats them, and mixes in what Codex and hooks add. */
export function codexEntries({ type, timestamp, payload = {} }: CodexRecord): Entry[] {
  if (type === "session_meta") {
    const { id, cwd: folder, parent_thread_id: parent, source } = payload;
    const isSubAgent = Boolean(parent || (typeof source === "object" && source?.subagent));
    return [{ kind: "session", id, folder, isSubAgent }];
  }
  if (type === "turn_context") return [{ kind: "session", folder: payload.cwd }];
  if (type !== "event_msg") return [];
  const at = instant(timestamp);
  if (payload.type === "user_message") return said("person", at, payload.message);
  if (payload.type === "agent_message") return said("agent", at, payload.message);
  return payload.type === "item_completed" && payload.item ? itemEntries(payload.item, at) : [];
}

function itemEntries(item: Item, at: string): Entry[] {
  if (item.type === "UserMessage") return said("person", at, item.content);
  if (item.type === "AgentMessage") return said("agent", at, item.content);
  if (item.type !== "CommandExecution") return [];
  const { id, status, aggregated_output: output } = item;
  const failed = status !== "completed";
  return [...command(id, item.command?.at(-1)), { kind: "result", at, id, failed, output: output ?? "" }];
}
