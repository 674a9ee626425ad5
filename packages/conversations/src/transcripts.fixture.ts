// Small transcripts in each client's format.
import { Database } from "bun:sqlite";

let clock = Date.now() - 3_600_000;
const now = () => new Date(++clock).toISOString();

export const lines = (...records) =>
  records
    .flat()
    .map((record) => `${JSON.stringify(record)}\n`)
    .join("");

export function claudeCode(cwd = "/work/api", sessionId = "one") {
  const record = (type, content, extra) => ({ type, cwd, sessionId, timestamp: now(), message: { content }, ...extra });
  return {
    person: (content, extra) => record("user", content, extra),
    agent: (text, extra) => record("assistant", [{ type: "text", text }], extra),
    ran(command, failure, output = "ok") {
      const id = crypto.randomUUID();
      return [
        record("assistant", [{ type: "tool_use", id, name: "Bash", input: { command } }]),
        record("user", [
          { type: "tool_result", tool_use_id: id, is_error: Boolean(failure), content: failure || output },
        ]),
      ];
    },
  };
}

export const codex = {
  record: (type, payload) => ({ type, timestamp: now(), payload }),
  item: (item) => codex.record("event_msg", { type: "item_completed", item }),
};

export const omp = (message) => ({ type: "message", timestamp: now(), message });

/** Adds a session, if it is new, and its messages to a Hermes database. */
export function hermes(file, { id, source = "cli", config = null }, messages) {
  using db = new Database(file);
  db.run(`CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, source, cwd, model_config);
    CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, role, content, tool_calls,
      tool_call_id, tool_name, timestamp, compacted DEFAULT 0)`);
  db.run("INSERT OR IGNORE INTO sessions VALUES (?, ?, '/work/api', ?)", [id, source, config]);
  for (const message of messages) {
    const row = { session_id: id, timestamp: ++clock / 1000, ...message };
    const names = Object.keys(row);
    db.run(`INSERT INTO messages (${names}) VALUES (${names.map(() => "?")})`, Object.values(row));
  }
}
