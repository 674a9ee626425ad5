import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "@librarian/base/encoding";
import { messageOf } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { findBlock } from "@librarian/okf";
import { contentHash } from "../catalog/content.ts";
import { listFiles } from "../catalog/files.ts";
import { type Slot, slots } from "../catalog/folders.ts";
import { capabilityId } from "../catalog/id.ts";
import { readJson } from "../catalog/json-file.ts";
import { type Provenance, provenanceSchema } from "../catalog/records.ts";
import { blobsOf } from "../catalog/review.ts";
import type { Offer } from "./offer.ts";
import type { SyncItem } from "./report.ts";

/** A folder of the catalog that holds an id: an import, or the user's own work. */
export interface Holder extends Slot {
  id: string;
  record?: Provenance;
  /** Why its `SOURCE.json` cannot be read. */
  error?: string;
}

/** Every taken id. An import counts even when its files are missing, so that a sync can bring them back. */
export function readHolders(root: string): Holder[] {
  return [...slots(root)].flatMap((slot): Holder[] => {
    const holder = { ...slot, id: capabilityId(slot.namespace, slot.slug) };
    try {
      const record = readJson(join(slot.folder, "SOURCE.json"), provenanceSchema);
      const own = ["SKILL.md", "mcp.json"].some((name) => existsSync(join(slot.folder, name)));
      return record || own ? [{ ...holder, record }] : [];
    } catch (error) {
      return [{ ...holder, error: messageOf(error) }];
    }
  });
}

/** How an offer stands to what is on disk. */
export function compare(
  folder: string,
  record: Provenance | undefined,
  { files, provenance }: Offer,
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
  // Another tool's hash may also count the assets that it listed but did not download.
  const assets = provenance.skippedAssets.flatMap(({ path, sha }) => (sha ? [{ path, sha }] : []));
  const same = [provenance.contentHash, contentHash([...files, ...assets])].includes(record.contentHash);
  if (!same) return { status: "update", changes, ...hidden };
  return differs ? { status: "edited", changes, ...hidden } : { status: "unchanged", ...hidden };
}

/** What a skill keeps when it is renamed: its text below the frontmatter and the title. */
export function likenessOf(skill: Uint8Array | undefined): string | undefined {
  const text = skill ? readText(skill) : "";
  const body = text
    .slice(findBlock(text)?.bodyStart)
    .replace(/^\s*# .*/, "")
    .trim();
  return body ? sha256(body) : undefined;
}

/** `likenessOf` the copy in the catalog. */
export function likenessOnDisk({ folder }: Holder): string | undefined {
  const file = join(folder, "upstream", "SKILL.md");
  return existsSync(file) ? likenessOf(readFileSync(file)) : undefined;
}
