import { clip, oneLine } from "@librarian/base/text";
import { type Fields, listOf, outline } from "@librarian/okf";
import { readForeignFrontmatter } from "@librarian/okf/foreign-frontmatter";

/** What a `SKILL.md` says about itself. A field that it does not give is empty. */
export interface SkillMetadata {
  name: string;
  description: string;
  tags: string[];
  license?: string;
  /** `disable-model-invocation`: only a person may ask for the skill. */
  personOnly: boolean;
  /** Why the frontmatter is not valid YAML. The other fields then come from its `key: value` lines. */
  error?: { line: number; message: string };
}

/** The values of the fields, each as a list. */
type Values = Record<"name" | "description" | "tags" | "license", unknown[]>;

/** Read from the text, so that it holds in frontmatter that is not valid YAML, and however the yes is spelt. */
const PERSON_ONLY = /(?:^|[{,])[ \t]*["']?disable[-_]model[-_]invocation["']?[ \t]*:\s*["']?(?:true|yes|on|1)\b/im;

/** Reads a skill's name, description and tags. With no description, its first paragraph is used. It never throws. */
export function readSkillMetadata(text: string): SkillMetadata {
  const { block, values, error } = readForeignFrontmatter(text, valuesOf);
  const { name, description, tags, license } = values;
  return {
    name: clip(oneLine(strings(name).join(" ")), 200),
    description: oneLine(strings(description).join(" ")) || firstParagraph(text, block?.bodyStart),
    tags: strings(tags).flatMap((tag) => tag.split(",").map(oneLine).filter(Boolean)),
    license: clip(oneLine(strings(license).join(", ")), 200) || undefined,
    personOnly: block !== undefined && PERSON_ONLY.test(text.slice(block.start, block.end)),
    error,
  };
}

function valuesOf(fields: Fields): Values {
  const field = (name: string) => Object.entries(fields).find(([key]) => key.toLowerCase() === name)?.[1];
  const metadata = field("metadata") as { tags?: unknown } | undefined;
  return {
    name: listOf(field("name")),
    description: listOf(field("description")),
    tags: listOf(field("tags") ?? metadata?.tags),
    license: listOf(field("license")),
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
