import { clip } from "@librarian/base/text";
import {
  type ConceptHit,
  type Count,
  type Inventory,
  type KnowledgeBase,
  layoutInScope,
  trustLabels,
} from "@librarian/bundle";
import { quote } from "@librarian/harness";
import writingRules from "./prompts/writing.md" with { type: "text" };

interface PromptLayout {
  folders: string[];
  types: string[];
}

/**
 * Fills a prompt's `{{name}}` slots with values as inert JSON, a list with one item a line, in one pass, so that no value is ever read as part of
 * the template. `{{writing}}` is the rules for writing concepts that all writing prompts share.
 */
export function fillTemplate(template: string, values: Record<string, unknown>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_slot, name: string) => {
    if (name === "writing") return writingRules.trim();
    if (!(name in values)) throw new Error(`The prompt has no value for {{${name}}}.`);
    const value = values[name];
    return Array.isArray(value) && value.length > 0 ? value.map(quote).join("\n") : quote(value);
  });
}

/** As many of the items as fit in `budget` characters of a prompt. */
export function fitInPrompt<T>(items: T[], budget: number): T[] {
  let left = budget;
  return items.filter((item) => {
    const size = quote(item).length + 2;
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** Hits as a prompt holds them, within `budget` characters. */
export function passagesOf(hits: ConceptHit[], budget: number): { path: string }[] {
  const passages = hits.map((hit) => ({
    path: hit.path,
    title: clip(hit.title, 200),
    ...(hit.heading && { heading: clip(hit.heading, 200) }),
    state: trustLabels(hit, hit.stale),
    text: clip(hit.passage.trim() || hit.description, 1800),
  }));
  return fitInPrompt(passages, budget);
}

/**
 * The largest folders and commonest types of one project's concepts and the global ones, so that new concepts follow
 * their habits. Under 500 characters.
 */
export async function projectLayout(kb: KnowledgeBase, project: string | undefined): Promise<PromptLayout> {
  const { folders, types } = layoutInScope(await kb.withIndex((index) => index.layouts()), project);
  const names = (counts: Count[]): string[] => counts.map(([name]) => name);
  return fitLayout(names(folders), names(types), 400);
}

/** Like `projectLayout`, for work on the whole bundle. */
export function layoutOf({ folders, types }: Inventory): PromptLayout {
  return fitLayout(Object.keys(folders), Object.keys(types), 1400);
}

function fitLayout(folders: string[], types: string[], chars: number): PromptLayout {
  const folderNames = folders.slice(0, 60).filter((folder) => folder !== "/inbox");
  const typeNames = types.slice(0, 60).filter((type) => type && type !== "Inbox Note");
  return { folders: fitInPrompt(folderNames, chars * 0.65), types: fitInPrompt(typeNames, chars * 0.35) };
}
