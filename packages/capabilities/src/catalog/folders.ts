// This module runs before the first tools/list, so it imports nothing but node:fs and reads no file.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** A folder where a capability may be. */
export interface CapabilityFolder {
  namespace: string;
  slug: string;
  folder: string;
}

/** Every `capabilities/<namespace>/<slug>` of a catalog, in name order. */
export function* capabilityFolders(root: string): Generator<CapabilityFolder> {
  const capabilities = join(root, "capabilities");
  for (const namespace of subfolders(capabilities)) {
    for (const slug of subfolders(join(capabilities, namespace))) {
      yield { namespace, slug, folder: join(capabilities, namespace, slug) };
    }
  }
}

/** Whether the catalog holds at least one capability. */
export function hasCapabilities(root: string): boolean {
  return capabilityFolders(root).some(({ folder }) => hasFile(folder, "SKILL.md") || hasFile(folder, "mcp.json"));
}

/** Whether any capability declares an upstream MCP server. */
export function hasUpstreams(root: string): boolean {
  return capabilityFolders(root).some(({ folder }) => hasFile(folder, "mcp.json"));
}

/** Whether any layer of a capability's folder has this file. */
export function hasFile(folder: string, file: string): boolean {
  return ["", "upstream", "overrides"].some((layer) => existsSync(join(folder, layer, file)));
}

function subfolders(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
      .map((entry) => entry.name)
      .sort();
  } catch {
    return [];
  }
}
