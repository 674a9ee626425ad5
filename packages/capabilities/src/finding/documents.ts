import { forIndex } from "@librarian/base/model-text";
import { findBlock, outline, sections } from "@librarian/okf";
import { type Passage, type SearchDocument, toPassages } from "@librarian/search";
import { type FileType, fileTypeOf, hasBinaryName, isMarkdown } from "../catalog/content.ts";
import { LOCAL } from "../catalog/id.ts";
import { MAX_FILE_BYTES, type ServedCapability, type ServedFile, textOf } from "../catalog/served.ts";

/** Change it with anything in this file: the index is then built again. */
export const DOCUMENTS_VERSION = 2;

/** A match in the skill itself says more about a capability than one in its data. */
export const FILE_WEIGHTS: Record<FileType, number> = {
  skill: 1,
  mcp: 1,
  agent: 0.8,
  shared: 0.8,
  reference: 0.7,
  other: 0.6,
  data: 0.5,
  script: 0.5,
  asset: 0.4,
};

/** How much of a file is searched. */
const MARKDOWN_CHARS = 512 * 1024;
const OTHER_CHARS = 64 * 1024;

export const capabilityLabel = (id: string) => `capability:${id}`;
export const RESOURCE_LABEL = "resource";

/** Whether a file holds material to consult rather than instructions to follow. */
export function isResource({ routing }: ServedCapability, path: string): boolean {
  return routing?.role === "resource" || ["reference", "data", "asset"].includes(fileTypeOf(path));
}

/** One search document for each file, with the id `<capability>/<path>`. */
export function documentsOf(capability: ServedCapability): SearchDocument[] {
  const { id, name, description, tags, namespace, slug, files } = capability;
  const main = capability.components.includes("skill") ? "SKILL.md" : "mcp.json";
  const aliases = [namespace, slug].filter((word) => word !== LOCAL && word !== name);
  return files
    .filter(({ path }) => path === main || path !== "mcp.json")
    .map((file) => {
      const document = {
        id: `${id}/${file.path}`,
        labels: [capabilityLabel(id), ...(isResource(capability, file.path) ? [RESOURCE_LABEL] : [])],
        weight: FILE_WEIGHTS[fileTypeOf(file.path)],
      };
      if (file.path !== main) return { ...document, title: file.path, passages: passagesOf(file) };
      const passages = [...toPassages([{ heading: "", text: description, offset: 0 }]), ...passagesOf(file)];
      return { ...document, title: name, description, tags: [...tags, ...aliases], passages };
    });
}

/** A file whose text cannot be had is still found by its name. */
function passagesOf(file: ServedFile): Passage[] {
  if (file.path === "mcp.json" || hasBinaryName(file.path) || file.bytes > MAX_FILE_BYTES) return [];
  let whole: string;
  try {
    whole = forIndex(textOf(file) ?? "");
  } catch {
    return [];
  }
  if (!isMarkdown(file.path)) return toPassages([{ heading: "", text: whole.slice(0, OTHER_CHARS), offset: 0 }]);
  const text = whole.slice(0, MARKDOWN_CHARS);
  const from = findBlock(text)?.bodyStart;
  return toPassages(sections(text, outline(text, from).headings, from));
}
