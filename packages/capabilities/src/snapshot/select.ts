// What may leave the machine. Each field of a snapshot is named here, so a new field of the catalog stays behind.
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { forIndex } from "@librarian/base/model-text";
import type { Capability } from "../catalog/capability.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { isBinary } from "../catalog/content.ts";
import type { Provenance } from "../catalog/records.ts";
import { awaitsReview } from "../catalog/review.ts";
import { MAX_FILE_BYTES, type ServedFile } from "../catalog/served.ts";
import type { StoredCapability, StoredFile } from "./format.ts";

export interface SelectOptions {
  /** Capabilities to leave out, by id or `<namespace>/<slug>`. An unknown one is an error. */
  exclude?: string[];
  /** The folders of this machine whose paths are not to be given away, each with what is written in its place. */
  folders: Record<string, string>;
}

export interface Selection {
  capabilities: StoredCapability[];
  /** Each capability or `<id>/<path>` that stays behind. */
  leftOut: { name: string; reason: string }[];
  /** Each `<id>/<path>` in which a secret or a folder's path was replaced. */
  masked: string[];
}

type Mask = (text: string) => string;

/** The local and reviewed skills that agents may use, without secrets or paths of this machine. */
export function selectCapabilities(catalog: Catalog, { exclude = [], folders }: SelectOptions): Selection {
  const excluded = new Set(exclude.map((name) => catalog.get(name).id));
  const mask = maskFor(folders);
  const selection: Selection = { capabilities: [], leftOut: [], masked: [] };
  const chosen: Capability[] = [];
  for (const capability of catalog.all({ fresh: true })) {
    const reason = excluded.has(capability.id) ? "you excluded it" : whyWithheld(capability);
    if (reason) selection.leftOut.push({ name: capability.id, reason });
    else chosen.push(capability);
  }
  const ids = new Set(chosen.map(({ id }) => id));
  for (const capability of chosen) {
    const files = storeFiles(capability, mask, selection);
    // A review covers only the bytes that were there when the catalog was read.
    if (catalog.find(capability.id)?.stamp !== capability.stamp) {
      throw new UserError(`${capability.id} changed while it was being read. Try again.`, "conflict");
    }
    selection.capabilities.push({ ...maskStrings(factsOf(capability, ids), mask), id: capability.id, files });
  }
  return selection;
}

function whyWithheld(capability: Capability): string | undefined {
  if (capability.personOnly) return "only a person may invoke it";
  if (awaitsReview(capability)) return "it awaits `librarian review`";
  return capability.components.includes("skill") ? undefined : "it is only an upstream server";
}

/** The files that may go. The others, and those that were changed, are noted in `report`. */
function storeFiles({ id, files }: Capability, mask: Mask, report: Selection): StoredFile[] {
  return files.flatMap((file) => {
    const name = `${id}/${file.path}`;
    const result = storeFile(file, mask);
    if ("reason" in result) {
      report.leftOut.push({ name, reason: result.reason });
      return [];
    }
    if (result.masked) report.masked.push(name);
    return result.stored;
  });
}

function storeFile(file: ServedFile, mask: Mask): { stored: StoredFile; masked: boolean } | { reason: string } {
  const { path, layer } = file;
  if (path === "mcp.json") return { reason: "upstream servers are not proxied" };
  if (file.bytes > MAX_FILE_BYTES) return { reason: `it is over ${MAX_FILE_BYTES / 2 ** 20} MiB` };
  const bytes = Buffer.from(file.read());
  const binary = isBinary(path, bytes);
  const text = binary ? bytes.toString() : readText(bytes);
  const content = mask(text);
  const masked = content !== text;
  if (!binary) return { stored: { path, layer, bytes: Buffer.byteLength(content), encoding: "utf8", content }, masked };
  if (masked) return { reason: "it is binary, and holds a secret or a path of this machine" };
  return {
    stored: { path, layer, bytes: bytes.length, encoding: "base64", content: bytes.toString("base64") },
    masked,
  };
}

/** `ids` are the capabilities that go too. No other is named. */
function factsOf(capability: Capability, ids: Set<string>): Omit<StoredCapability, "id" | "files"> {
  const { namespace, slug, name, description, tags, review, provenance, attestation, routing } = capability;
  const present = (others: string[]) => others.filter((id) => ids.has(id));
  return {
    namespace,
    slug,
    name,
    description,
    tags,
    review,
    components: ["skill"],
    provenance: provenance && originOf(provenance),
    attestation: attestation && { reviewedBy: attestation.reviewedBy, reviewedAt: attestation.reviewedAt },
    routing: routing && {
      ...routing,
      conflictsWith: present(routing.conflictsWith),
      complements: present(routing.complements),
    },
  };
}

/** Only a repository on GitHub is named. Any other is a folder's path or a private address. */
function originOf(provenance: Provenance): StoredCapability["provenance"] {
  const { type, sourceId, repository, path, commit, license, skillKind, skillTraits, skippedAssets } = provenance;
  return {
    sourceId,
    repository: type === "github" ? repository : undefined,
    path,
    commit,
    license: license && { spdxId: license.spdxId },
    skillKind,
    skillTraits,
    skippedAssets: skippedAssets.map(({ path, bytes, reason }) => ({ path, bytes, reason })),
  };
}

function maskFor(folders: SelectOptions["folders"]): Mask {
  // A top folder such as /root says nothing of its user, and also occurs in other text, such as </root>.
  const telling = Object.keys(folders).filter((folder) => folder.lastIndexOf("/") > 0);
  if (telling.length === 0) return forIndex;
  const longestFirst = telling.sort((a, b) => b.length - a.length);
  const anyFolder = longestFirst.map((folder) => RegExp.escape(folder)).join("|");
  // With a home of /home/me, https://example.com/home/me and /home/media stay as they are.
  const path = new RegExp(`(?:${anyFolder})(?<!/[\\w.-]{1,64}(?:${anyFolder}))(?![\\w-])`, "g");
  return (text) => forIndex(text).replace(path, (folder) => folders[folder] ?? folder);
}

function maskStrings<Data>(data: Data, mask: Mask): Data {
  return JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "string" ? mask(value) : value)));
}
