import { isTable, stringsAt, type Table } from "./document.ts";

/** The name under which Librarian registers itself. */
export const SERVER_NAME = "librarian";

/** The name of the private server, which belongs in worker profiles alone. */
export const PRIVATE_NAME = "librarian-okf";

/** Whether an entry starts one of Librarian's servers, under whatever name and from whatever install. */
export function launchesLibrarian(entry: Table): boolean {
  const launch = isTable(entry.command) ? entry.command : entry;
  const words = ["command", "path", "args"].flatMap((key) => stringsAt(launch, key));
  return /(^|[\s/"'])(librarian(\.js)?["']?\s+mcp|okf-relay\.js)($|[\s"'])/.test(words.join(" "));
}
