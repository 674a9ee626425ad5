import { unescape as unescapeUrl } from "node:querystring";
import { fieldOf, listOf, textOf } from "./field-values.ts";
import type { Fields } from "./frontmatter.ts";

/** Only this many of a concept's sources can be looked up by their file's name. */
const MAX_SOURCE_NAMES = 100;

/** What a concept's `sources` name. An entry may be `{resource}`, as OKF has it, or plain text. */
export function resourcesOf({ sources }: Fields): string[] {
  return listOf(sources)
    .map((entry) => textOf(fieldOf(entry, "resource") ?? entry))
    .filter(Boolean);
}

/** A resource without its heading or line numbers: `src/a.ts#L10` and `src/a.ts:10` are both `src/a.ts`. */
export function withoutPosition(resource: string): string {
  return resource.replace(/#.*|:\d+(?:[-:]\d+)?$/s, "");
}

/** The names of the files among a concept's sources, without their folders. Undefined when there are none. */
export function sourceNamesOf(frontmatter: Fields): string[] | undefined {
  const files = resourcesOf(frontmatter).filter((resource) =>
    /^(?:file:|repo:|(?![a-z][\w+.-]*:\/\/))/i.test(resource),
  );
  const names = files.slice(0, MAX_SOURCE_NAMES).map((file) => {
    const name = withoutPosition(file).split("/").at(-1) ?? "";
    return file.startsWith("file:") ? unescapeUrl(name) : name;
  });
  return names.length > 0 ? names : undefined;
}
