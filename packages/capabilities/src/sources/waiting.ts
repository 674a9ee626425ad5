import { basename, dirname, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { changesBetween, contentsOf, type FileChange } from "../catalog/changes.ts";
import type { CapabilityOptions } from "../options.ts";
import { syncSources } from "./syncing/sync.ts";

/** A source's version of a capability, set against the catalog's. */
export interface WaitingUpdate {
  source: string;
  /** `<namespace>/<slug>`, which no source's id can be. */
  name: string;
  /** Of the source's files. */
  hash: string;
  changes: FileChange[];
}

/** What accepting a source's version of a capability would change. It reads the source, and leaves the catalog alone. */
export async function waitingUpdate(options: CapabilityOptions, source: string, id: string): Promise<WaitingUpdate> {
  let update: WaitingUpdate | undefined;
  const { sources } = await syncSources(options, {
    only: [source],
    onCompared(compared, folder, { files, provenance }) {
      if (compared !== id) return;
      const offered = new Map(files.map(({ path, content }) => [path, content]));
      const changes = changesBetween(contentsOf(join(folder, "upstream")), offered);
      update = { source, name: nameOf(folder), hash: provenance.contentHash, changes };
    },
  });
  if (update) return update;
  const cause = sources[0]?.errors[0] ?? sources[0]?.items.find((item) => item.id === id)?.detail;
  throw cause ? new UserError(cause) : new UserError(`The source ${source} does not offer ${id}.`, "not-found");
}

/** Imports an update, provided that its files are still those that were shown. Returns what the person should know. */
export async function acceptUpdate(
  options: CapabilityOptions,
  shown: Omit<WaitingUpdate, "changes">,
): Promise<string[]> {
  let id: string | undefined;
  const { sources } = await syncSources(options, {
    only: [shown.source],
    targets: [shown.name],
    apply: true,
    onCompared(compared, folder, { provenance }) {
      if (nameOf(folder) !== shown.name) return;
      id = compared;
      if (provenance.contentHash !== shown.hash)
        throw new UserError("The source has changed again. Read the new changes.");
    },
  });
  const item = sources[0]?.items.find((other) => other.id === id);
  if (item?.applied) return item.detail ? [item.detail] : [];
  throw new UserError(item?.detail ?? sources[0]?.errors[0] ?? "There is nothing left to accept.", "conflict");
}

function nameOf(folder: string): string {
  return `${basename(dirname(folder))}/${basename(folder)}`;
}
