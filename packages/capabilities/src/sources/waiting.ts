import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { changesBetween, contentsOf, type FileChange } from "../catalog/changes.ts";
import type { CapabilityOptions } from "../options.ts";
import { syncSources } from "./syncing/sync.ts";

/** What accepting a source's version of a capability would change. It reads the source, and leaves the catalog alone. */
export async function waitingChanges(options: CapabilityOptions, source: string, id: string): Promise<FileChange[]> {
  let changes: FileChange[] | undefined;
  const { sources } = await syncSources(options, {
    only: [source],
    onCompared(compared, folder, { files }) {
      if (compared !== id) return;
      changes = changesBetween(
        contentsOf(join(folder, "upstream")),
        new Map(files.map(({ path, content }) => [path, content])),
      );
    },
  });
  if (changes) return changes;
  const cause = sources[0]?.errors[0] ?? sources[0]?.items.find((item) => item.id === id)?.detail;
  throw cause ? new UserError(cause) : new UserError(`The source ${source} does not offer ${id}.`, "not-found");
}
