import { join } from "node:path";
import { sha256 } from "@librarian/base/hash";
import type { Network } from "@librarian/net/fetch";
import type { MeaningSource } from "@librarian/search";

export type Environment = Record<string, string | undefined>;

export interface CapabilityOptions {
  /** The catalog: the folder that holds `sources/` and `capabilities/`. */
  root: string;
  /** `LIBRARIAN_HOME`. Caches and source health go there, so that reading never writes to the catalog. */
  home: string;
  /** For Git, for `~` in a source, and for `env:` values in `mcp.json`. */
  env: Environment;
  meaning?: MeaningSource;
  /** Which addresses a web catalogue may have. Public ones, unless given. */
  network?: Network;
}

/** Where this catalog's caches are. Deleting the folder loses nothing. */
export function cacheFolder({ root, home }: CapabilityOptions): string {
  return join(home, "cache", "capabilities", sha256(root).slice(0, 12));
}
