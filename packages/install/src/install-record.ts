import { existsSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { applyEdit, HOOK_CLIENTS, planEdit, REGISTRABLE, readText } from "@librarian/clients/edit";
import { z } from "zod";

const scaffold = z.object({ path: z.array(z.string()), wasEmpty: z.boolean().optional() }).optional();

const schema = z.looseObject({
  version: z.literal([1, 2]).transform(() => 2),
  /** The config files of each client that the user asked for. Version 1 held one. */
  clients: z.partialRecord(z.enum(REGISTRABLE), z.array(z.string()).or(z.string().transform((file) => [file]))),
  /** The clients for which the user has agreed to hooks and allow rules. */
  hooks: z.array(z.enum(HOOK_CLIENTS)).default(() => []),
  /** The users' files that hold something of ours. */
  files: z.record(z.string(), z.object({ scaffold })),
  /** For each file, the hooks and rules that were put into its lists. */
  additions: z
    .record(z.string(), z.array(z.object({ path: z.array(z.string()), value: z.unknown(), scaffold })))
    .default(() => ({})),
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
    return schema.parse(text === undefined ? { version: 2, clients: {}, files: {}, folders: [] } : JSON.parse(text));
  } catch {
    throw new UserError(
      `${recordFile(home)} is damaged, or from a newer Librarian. Update Librarian, or delete the file and integrate again.`,
    );
  }
}

export function writeRecord(home: string, record: InstallRecord): void {
  const empty = [record.clients, record.hooks, record.files, record.additions, record.folders].every(
    (part) => Object.keys(part).length === 0,
  );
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
