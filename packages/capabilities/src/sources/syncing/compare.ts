import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "@librarian/base/encoding";
import { messageOf } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { findBlock } from "@librarian/okf";
import { contentHash } from "../../catalog/content.ts";
import { listFiles } from "../../catalog/files.ts";
import { type CapabilityFolder, capabilityFolders } from "../../catalog/folders.ts";
import { capabilityId } from "../../catalog/id.ts";
import { readJson } from "../../catalog/json-file.ts";
import { type Provenance, provenanceSchema } from "../../catalog/records.ts";
import { blobsOf } from "../../catalog/review.ts";
import type { SyncItem } from "../report.ts";
import type { Incoming } from "./incoming.ts";

/** A folder of the catalog that holds an id: an import, or the user's own work. */
export interface IdOwner extends CapabilityFolder {
  id: string;
  record?: Provenance;
  /** Why its `SOURCE.json` cannot be read. */
  error?: string;
}

/** Every taken id. An import counts even when its files are missing, so that a sync can bring them back. */
export function readIdOwners(root: string): IdOwner[] {
  return [...capabilityFolders(root)].flatMap((place): IdOwner[] => {
    const owner = { ...place, id: capabilityId(place.namespace, place.slug) };
    try {
      const record = readJson(join(place.folder, "SOURCE.json"), provenanceSchema);
      const own = ["SKILL.md", "mcp.json"].some((name) => existsSync(join(place.folder, name)));
      return record || own ? [{ ...owner, record }] : [];
    } catch (error) {
      return [{ ...owner, error: messageOf(error) }];
    }
  });
}

/** How the source's version of a capability differs from the catalog's. */
export function compare(
  folder: string,
  record: Provenance | undefined,
  { files, provenance }: Incoming,
): Pick<SyncItem, "status" | "changes" | "overrides"> {
  const offered = new Map(files.map(({ path, sha }) => [path, sha]));
  const overrides = blobsOf(listFiles(join(folder, "overrides")).files)
    .filter(({ path }) => offered.has(path))
    .map(({ path, sha }) => ({
      path,
      state: offered.get(path) === sha ? ("identical" as const) : ("divergent" as const),
    }));
  const hidden = overrides.length > 0 ? { overrides } : {};
  if (!record) return { status: "new", ...hidden };

  const onDisk = new Map(blobsOf(listFiles(join(folder, "upstream")).files).map(({ path, sha }) => [path, sha]));
  const changes = {
    added: [...offered.keys()].filter((path) => !onDisk.has(path)),
    changed: [...offered.keys()].filter((path) => onDisk.has(path) && onDisk.get(path) !== offered.get(path)),
    removed: [...onDisk.keys()].filter((path) => !offered.has(path)),
  };
  const differs = Object.values(changes).some((paths) => paths.length > 0);
  // A hash that MCPIMP wrote may also count the assets that it listed but did not download.
  const assets = provenance.skippedAssets.flatMap(({ path, sha }) => (sha ? [{ path, sha }] : []));
  const same = [provenance.contentHash, contentHash([...files, ...assets])].includes(record.contentHash);
  if (!same) return { status: "update", changes, ...hidden };
  return differs ? { status: "edited", changes, ...hidden } : { status: "unchanged", ...hidden };
}

/** A hash of a skill's text below its frontmatter and title, which stays the same when the skill is renamed. */
export function bodyHashOf(skill: Uint8Array | undefined): string | undefined {
  const text = skill ? readText(skill) : "";
  const body = text
    .slice(findBlock(text)?.bodyStart)
    .replace(/^\s*# .*/, "")
    .trim();
  return body ? sha256(body) : undefined;
}

/** `bodyHashOf` the copy in the catalog. */
export function bodyHashOnDisk({ folder }: IdOwner): string | undefined {
  const file = join(folder, "upstream", "SKILL.md");
  return existsSync(file) ? bodyHashOf(readFileSync(file)) : undefined;
}
