import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { signatureOf } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import { forIndex } from "@librarian/base/model-text";
import { oneLine } from "@librarian/base/text";
import type { z } from "zod";
import { maskedDeclaration, readDeclaration } from "../upstreams/declaration.ts";
import { type DiskFile, listFiles } from "./files.ts";
import type { CapabilityFolder } from "./folders.ts";
import { capabilityId } from "./id.ts";
import { readJson } from "./json-file.ts";
import * as records from "./records.ts";
import { reviewStatusOf } from "./review.ts";
import { MAX_FILE_BYTES, type ServedCapability, type ServedFile, textOf } from "./served.ts";
import { readSkillMetadata, type SkillMetadata } from "./skill-metadata.ts";

export interface CapabilityFile extends ServedFile, DiskFile {
  location: string;
}

/** A folder with a `SKILL.md`, an `mcp.json` or both. */
export interface Capability extends ServedCapability, CapabilityFolder {
  folder: string;
  files: CapabilityFile[];
  provenance?: records.Provenance;
  attestation?: records.Attestation;
  /** Changes whenever anything in its folder does. */
  stamp: string;
}

/** The capability in a folder, if there is one. `known` is returned when nothing on disk has changed since. */
export function readCapability(place: CapabilityFolder, known?: Capability): Capability | undefined {
  const { folder } = place;
  const imported = existsSync(join(folder, "SOURCE.json"));
  const { files, stamps, problems } = layeredFiles(folder, imported);
  const [skill, mcp] = ["SKILL.md", "mcp.json"].map((name) => files.find(({ path }) => path === name));
  if (!skill && !mcp) return undefined;
  for (const name of records.RECORD_FILES) {
    const file = join(folder, name);
    stamps.push(existsSync(file) ? signatureOf(statSync(file)) : "");
  }
  const stamp = sha256([folder, ...stamps, ...problems].join("\n"));
  if (stamp === known?.stamp) return known;

  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      problems.push(messageOf(error));
      return undefined;
    }
  };
  const record = <T>(name: string, schema: z.ZodType<T>) => attempt(() => readJson(join(folder, name), schema));
  const provenance = record("SOURCE.json", records.provenanceSchema);
  const attestation = imported ? record("REVIEW.json", records.attestationSchema) : undefined;
  const declared = mcp && attempt(() => readDeclaration(mcp.location));
  const metadata = skill && attempt(() => metadataOf(skill, problems));
  return {
    ...place,
    id: capabilityId(place.namespace, place.slug),
    name: metadata?.name || oneLine(declared?.name ?? "") || place.slug,
    description: forIndex(metadata?.description || oneLine(declared?.description ?? "")),
    tags: metadata?.tags ?? [],
    personOnly: metadata?.personOnly ?? false,
    components: [...(skill ? ["skill" as const] : []), ...(mcp ? ["mcp" as const] : [])],
    files,
    review: imported ? (attempt(() => reviewStatusOf(folder, attestation, provenance)) ?? "review-required") : "local",
    provenance: provenance && { ...provenance, license: records.licenseOf(metadata?.license, provenance.license) },
    attestation,
    routing: record("ROUTING.json", records.routingSchema),
    problems,
    stamp,
  };
}

function layeredFiles(folder: string, imported: boolean) {
  const byPath = new Map<string, CapabilityFile>();
  const stamps: string[] = [];
  const problems: string[] = [];
  for (const layer of imported ? (["upstream", "overrides"] as const) : (["local"] as const)) {
    const top = imported ? join(folder, layer) : folder;
    if (imported && lstatSync(top, { throwIfNoEntry: false })?.isSymbolicLink()) {
      problems.push(`${top} is a symlink, so it is left out. Make it a folder.`);
      continue;
    }
    const { files, refused } = listFiles(top);
    for (const file of files) {
      stamps.push(`${layer}/${file.path}:${file.stamp}`);
      if (!records.RECORD_FILES.includes(file.path))
        byPath.set(file.path, { ...file, layer, read: () => bytesOf(file) });
    }
    for (const { path, reason } of refused)
      problems.push(`${oneLine(join(top, path))} is left out: ${REFUSALS[reason]}.`);
  }
  // A link between mcp.json and another name would serve it unmasked under that name.
  const declaration = byPath.get("mcp.json");
  const rest = [...byPath.values()]
    .filter((file) => file === declaration || file.stamp !== declaration?.stamp)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const files = rest.sort((a, b) => Number(b.path === "SKILL.md") - Number(a.path === "SKILL.md"));
  return { files, stamps, problems };
}

const REFUSALS = {
  symlink: "a symlink is followed only to a file of the same capability",
  "unsafe-path": "its name holds a backslash or a control character",
  unreadable: "it is not a file that can be read",
};

function metadataOf(skill: CapabilityFile, problems: string[]): SkillMetadata {
  const metadata = readSkillMetadata(textOf(skill) ?? "");
  const { error } = metadata;
  if (error)
    problems.push(`${skill.location}, line ${error.line}: the frontmatter is broken (${oneLine(error.message)}).`);
  return metadata;
}

/** A file's bytes as they are served. `mcp.json` may hold a key, so it is only ever served masked. */
function bytesOf(file: DiskFile): Uint8Array {
  if (file.path === "mcp.json") return Buffer.from(maskedDeclaration(file.location));
  if (file.bytes > MAX_FILE_BYTES) {
    throw new UserError(`${file.path} is over ${MAX_FILE_BYTES / 2 ** 20} MiB. Open ${file.location} directly.`);
  }
  return readFileSync(file.location);
}
