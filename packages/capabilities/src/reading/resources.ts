import { isUtf8 } from "node:buffer";
import { unescape as unescapePath } from "node:querystring";
import { readText } from "@librarian/base/encoding";
import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import { isBinary, mimeTypeOf } from "../catalog/content.ts";
import { skillUri } from "../catalog/id.ts";
import type { ServedCapability, ServedCatalog, ServedFile } from "../catalog/served.ts";

export interface Resource {
  uri: string;
  name: string;
  description?: string;
  mimeType: string;
}

export type ResourceContent = { mimeType: string } & ({ text: string } | { bytes: Uint8Array });

/** Every file of every capability, as a `skill://` resource. */
export function listResources(capabilities: ServedCapability[]): Resource[] {
  return capabilities.flatMap(({ id, name, description, files }) =>
    files.map(({ path }) => ({
      uri: skillUri(id, path),
      name: `${id}/${path}`,
      ...(path === "SKILL.md" && { name, description: clip(description, 1024) }),
      mimeType: mimeTypeOf(path),
    })),
  );
}

/**
 * The folder under which the MCP skills extension lists a capability. That folder must bear the skill's own name, so
 * where the name is not the id, the skill has a second address. No id holds a dot, so the two never meet.
 */
export function extensionFolder({ id, name }: ServedCapability): string {
  return name === id ? id : `${id}.skill/${name}`;
}

/** The capability and the file at a `skill://` address. A skill that only a person may ask for has none. */
export function locate(
  catalog: ServedCatalog,
  uri: string,
): { capability: ServedCapability; file: ServedFile } | undefined {
  const [, id = "", named, rest = ""] = /^skill:\/\/([a-z0-9-]+)(\.skill\/[^/]+)?\/([^?#]+)$/.exec(uri) ?? [];
  const capability = id ? catalog.find(id) : undefined;
  if (!capability || capability.personOnly || (named && id + named !== extensionFolder(capability))) return undefined;
  const path = unescapePath(rest);
  const file = capability.files.find((file) => file.path === path);
  return file && { capability, file };
}

/** The content at a `skill://` address. It is exactly `servedBytes`, so that its digest holds. */
export function readResource(catalog: ServedCatalog, uri: string): ResourceContent | undefined {
  const file = locate(catalog, uri)?.file;
  if (!file) return undefined;
  const bytes = servedBytes(file);
  if (isBinary(file.path, bytes)) return { bytes, mimeType: mimeTypeOf(file.path, true) };
  return { text: Buffer.from(bytes).toString(), mimeType: mimeTypeOf(file.path, false) };
}

/** A file's bytes as a resource carries them: text becomes UTF-8, and its secrets are masked. */
export function servedBytes(file: ServedFile): Uint8Array {
  const bytes = file.read();
  if (isBinary(file.path, bytes)) return bytes;
  return Buffer.from(forModel(isUtf8(bytes) ? Buffer.from(bytes).toString() : readText(bytes)));
}
