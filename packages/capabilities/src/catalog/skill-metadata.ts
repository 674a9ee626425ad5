import { clip, oneLine } from "@librarian/base/text";
import { type Fields, findBlock, listOf, outline, readFrontmatter } from "@librarian/okf";
import matter from "gray-matter";

/** What a `SKILL.md` says about itself. A field that it does not give is empty. */
export interface SkillMetadata {
  name: string;
  description: string;
  tags: string[];
  /** `disable-model-invocation`: only a person may ask for the skill. */
  personOnly: boolean;
  /** Why the frontmatter is not valid YAML. The other fields then come from its `key: value` lines. */
  error?: { line: number; message: string };
}

/** The values of the three fields, each as a list. */
type Values = Record<"name" | "description" | "tags", unknown[]>;

/** gray-matter sets no limit of its own, so a longer block goes to the concept reader, which does. */
const MAX_MATTER_CHARS = 16 * 1024;

/** Read from the text, so that it holds in frontmatter that is not valid YAML, and however the yes is spelt. */
const PERSON_ONLY = /(?:^|[{,])[ \t]*["']?disable[-_]model[-_]invocation["']?[ \t]*:\s*["']?(?:true|yes|on|1)\b/im;

/** Reads a skill's name, description and tags. With no description, its first paragraph is used. It never throws. */
export function readSkillMetadata(text: string): SkillMetadata {
  const block = findBlock(text);
  const plain = block && textValues(text.slice(block.start, block.end));
  const lenient = plain ? undefined : readFrontmatter(text);
  const { name, description, tags } = plain ?? valuesOf(lenient?.fields ?? {});
  return {
    name: clip(oneLine(strings(name).join(" ")), 200),
    description: oneLine(strings(description).join(" ")) || firstParagraph(text, block?.bodyStart),
    tags: strings(tags).flatMap((tag) => tag.split(",").map(oneLine).filter(Boolean)),
    personOnly: block !== undefined && PERSON_ONLY.test(text.slice(block.start, block.end)),
    error: lenient?.error,
  };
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

/**
 * The fields of a YAML block, when gray-matter reads all of them as text. Otherwise undefined, and the concept reader
 * takes over: gray-matter throws on `description: Use when: x`, and turns `name: 1.10` into the number 1.1.
 */
function textValues(yaml: string): Values | undefined {
  if (yaml.length > MAX_MATTER_CHARS) return undefined;
  try {
    const { data, content } = parseMatter(`---\n${yaml}---`);
    const values = valuesOf(data);
    const items = Object.values(values).flat();
    const isText = items.length > 0 && items.every((item) => typeof item === "string");
    return isText && content === "" ? values : undefined;
  } catch {
    return undefined;
  }
}

function valuesOf(fields: Fields): Values {
  const field = (name: string) => Object.entries(fields).find(([key]) => key.toLowerCase() === name)?.[1];
  const metadata = field("metadata") as { tags?: unknown } | undefined;
  return {
    name: listOf(field("name")),
    description: listOf(field("description")),
    tags: listOf(field("tags") ?? metadata?.tags),
  };
}

function strings(items: unknown[]): string[] {
  return items.filter((item) => typeof item !== "object").map(String);
}

function firstParagraph(text: string, from?: number): string {
  const { prose, headings } = outline(text, from);
  const span = prose.find(([start]) => !headings.some((heading) => heading.start === start));
  return span ? clip(oneLine(text.slice(...span)), 500) : "";
}
