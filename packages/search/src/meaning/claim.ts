import { Database } from "bun:sqlite";
import { codeOf } from "@librarian/base/errors";

/** Claims a job among processes until disposed, or until this process dies. Undefined when another has it. */
export function claim(file: string): Disposable | undefined {
  const db = new Database(file);
  try {
    db.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    db.close();
    if (codeOf(error) !== "SQLITE_BUSY") throw error;
    return undefined;
  }
  return { [Symbol.dispose]: () => db.close() };
}
