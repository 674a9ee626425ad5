import { sha256 } from "../catalog/content.ts";
import { MAX_FILE_BYTES, type ServedCapability } from "../catalog/served.ts";

/** What `/health/catalog` answers, so that doctor can tell whether a service has the catalog that is on disk. */
export interface CatalogDigests {
  kind: "folder" | "snapshot";
  /** By id. */
  digests: Record<string, string>;
}

/** A hash of each capability's files, routing and review state, by id. It is the same for a copy in another folder. */
export function digestsOf(capabilities: ServedCapability[]): CatalogDigests["digests"] {
  return Object.fromEntries(capabilities.map((capability) => [capability.id, digestOf(capability)]));
}

function digestOf({ files, routing, review }: ServedCapability): string {
  const contents = files.map((file) => [file.path, file.bytes > MAX_FILE_BYTES ? file.bytes : sha256(file.read())]);
  return sha256(JSON.stringify([contents, routing, review]));
}
