// Frontmatter that other programs wrote and that Librarian only reads: skills, and clients' memory and rule files.
import matter from "gray-matter";
import { type Fields, type Frontmatter, findBlock, readFrontmatter } from "./frontmatter.ts";

/** gray-matter sets no limit of its own, so a longer block goes to the concept reader, which does. */
const MAX_MATTER_CHARS = 16 * 1024;

/**
 * Reads the values that `pick` takes from a file's frontmatter, each as a list. It never throws.
 * gray-matter's reading counts when all of them are text. Otherwise the concept reader takes over: gray-matter throws
 * on `description: Use when: x`, and turns `name: 1.10` into the number 1.1.
 */
export function readForeignFrontmatter<Values extends Record<string, unknown[]>>(
  text: string,
  pick: (fields: Fields) => Values,
): Omit<Frontmatter, "fields"> & { values: Values } {
  const block = findBlock(text);
  const values = pick(block ? matterFields(text.slice(block.start, block.end)) : {});
  const items = Object.values(values).flat();
  if (items.length > 0 && items.every((item) => typeof item === "string")) return { block, values };
  const { fields, error } = readFrontmatter(text);
  return { block, values: pick(fields), error };
}

/**
 * Calls gray-matter safely. It would `eval` a `---js` block, and maps every spelling of that to its `javascript`
 * engine, which is replaced here. Passing options also turns its cache off.
 */
export function parseMatter(text: string): { data: Fields; content: string } {
  const javascript = (): never => {
    throw new Error("JavaScript frontmatter is never run.");
  };
  return matter(text, { engines: { javascript } });
}

/** The fields of a YAML block, or none where gray-matter does not read all of it. */
function matterFields(yaml: string): Fields {
  if (yaml.length > MAX_MATTER_CHARS) return {};
  try {
    const { data, content } = parseMatter(`---\n${yaml}---`);
    return content === "" ? { ...data } : {};
  } catch {
    return {};
  }
}
