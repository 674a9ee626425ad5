import { existsSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { applyEdit, planEdit, REGISTRABLE, readText } from "@librarian/clients/edit";
import { z } from "zod";

const schema = z.looseObject({
  version: z.literal(1),
  /** The config file of each client that the user asked for. */
  clients: z.partialRecord(z.enum(REGISTRABLE), z.string()),
  /** The users' files that hold something of ours. */
  files: z.record(
    z.string(),
    z.object({ scaffold: z.object({ path: z.array(z.string()), wasEmpty: z.boolean().optional() }).optional() }),
  ),
  /** The folders that were made for them. */
  folders: z.array(z.string()),
});

/** What `integrate` has written. `doctor` uses it to notice a deleted entry, and `--remove` to remove only our own. */
export type InstallRecord = z.infer<typeof schema>;

export function recordFile(home: string): string {
  return join(home, "registrations.json");
}

export function readRecord(home: string): InstallRecord {
  try {
    const text = readText(recordFile(home));
    return text === undefined ? { version: 1, clients: {}, files: {}, folders: [] } : schema.parse(JSON.parse(text));
  } catch {
    throw new UserError(
      `${recordFile(home)} is damaged, or from a newer Librarian. Update Librarian, or delete the file and integrate again.`,
    );
  }
}

export function writeRecord(home: string, record: InstallRecord): void {
  const empty = Object.keys({ ...record.clients, ...record.files }).length + record.folders.length === 0;
  const edit = planEdit(recordFile(home), () => (empty ? undefined : `${JSON.stringify(record, null, 2)}\n`));
  if (edit) applyEdit(edit);
}

/** The folders that writing this file would make. */
export function missingFolders(file: string): string[] {
  const folder = dirname(file);
  return existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}

/** Removes those of our folders that are empty, the deepest first, and returns the others. */
export function pruneFolders(folders: string[]): string[] {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    try {
      rmdirSync(folder);
    } catch {
      // It is in use, or gone already.
    }
  }
  return [...new Set(folders)].filter((folder) => existsSync(folder));
}
