import { Database } from "bun:sqlite";
import type { Batch, Entry, Transcript } from "../types.ts";
import { batchOf } from "./batch.ts";
import { command, instant, said } from "./content.ts";

const ROWS_A_BATCH = 50;
/** Hermes puts this before content that it stores as JSON, such as a text with an image. */
const JSON_MARK = "\0json:";

/** Sessions of the person at this machine: no worker's, sub-agent's, scheduled job's or chat service's. */
const SESSIONS = `
  SELECT s.id, s.cwd, count(*) AS count, max(m.id) AS last, max(m.timestamp) AS modified
  FROM sessions s JOIN messages m ON m.session_id = s.id
  WHERE s.source IN ('cli', 'tui', 'acp', 'desktop') AND coalesce(s.model_config, '') NOT LIKE '%"_delegate_from"%'
  GROUP BY s.id`;

/** A compaction inserts the messages that it keeps again, and those copies are left out. */
const MESSAGES = `
  SELECT id, role, content, tool_calls, tool_call_id, tool_name, timestamp FROM messages m
  WHERE session_id = ? AND id > ? AND (role = 'tool' OR NOT EXISTS (
    SELECT 1 FROM messages old
    WHERE old.session_id = m.session_id AND old.id < m.id AND old.compacted AND old.role = m.role
      AND old.content IS m.content AND old.tool_calls IS m.tool_calls))
  ORDER BY id LIMIT ${ROWS_A_BATCH}`;

interface Session {
  id: string;
  cwd: string | null;
  count: number;
  last: number;
  modified: number;
}

interface Message {
  id: number;
  role: string;
  content: string | null;
  tool_calls: string | null;
  tool_call_id: string | null;
  tool_name: string | null;
  timestamp: number;
}

/** The sessions in one of Hermes's databases. A position is the id of a message. */
export function hermesTranscripts(file: string): Transcript[] {
  const countUpTo = "SELECT count(*) AS count FROM messages WHERE session_id = ? AND id <= ?";
  return rowsOf<Session>(file, SESSIONS).map((session) => ({
    client: "hermes",
    name: `${file}#${session.id}`,
    stamp: `${session.count} ${session.last}`,
    modifiedMs: session.modified * 1000,
    checksum: (position) => JSON.stringify(rowsOf(file, countUpTo, session.id, position)),
    read: (position) => readSession(file, session, position),
  }));
}

async function* readSession(file: string, { id, cwd }: Session, from: number): AsyncIterable<Batch> {
  let position = from;
  yield { entries: [{ kind: "session", id, folder: cwd ?? undefined }], position, skipped: 0 };
  for (;;) {
    const messages = rowsOf<Message>(file, MESSAGES, id, position);
    const last = messages.at(-1);
    if (!last) return;
    position = last.id;
    yield batchOf(messages, position, entriesOf);
  }
}

function entriesOf(message: Message): Entry[] {
  const at = instant(message.timestamp * 1000);
  const stored = message.content ?? "";
  if (message.role === "tool") {
    const exitCode = message.tool_name === "terminal" && /"exit_code": ?(-?\d+)/.exec(stored)?.[1];
    const id = message.tool_call_id;
    return id && exitCode ? [{ kind: "result", at, id, failed: exitCode !== "0", output: stored }] : [];
  }
  const content = stored.startsWith(JSON_MARK) ? JSON.parse(stored.slice(JSON_MARK.length)) : stored;
  if (message.role === "user") return said("person", at, content);
  if (message.role !== "assistant") return [];
  const calls: { id: string; function: { name: string; arguments: string } }[] = JSON.parse(message.tool_calls ?? "[]");
  const commands = calls
    .filter((call) => call.function.name === "terminal")
    .flatMap((call) => command(call.id, JSON.parse(call.function.arguments).command));
  return [...said("agent", at, content), ...commands];
}

/** The database is open only for the one query, so Hermes never waits for us. */
function rowsOf<Row>(file: string, sql: string, ...values: (string | number)[]): Row[] {
  using db = new Database(file, { readonly: true });
  db.run("PRAGMA busy_timeout = 100");
  return db.query<Row, typeof values>(sql).all(...values);
}
