import { isMarkdown } from "../catalog/content.ts";
import { MAX_FILE_BYTES, type ServedCapability, textOf } from "../catalog/served.ts";
import { MAX_LOAD_CHARS } from "../reading/load.ts";
import { type Subtree, subtreesOf } from "../reading/sections.ts";
import { rankSubtrees } from "./headings.ts";

const MAX_SECTIONS = 4;
/** The start of a file is suggested only when at least this many characters fit. */
const SHORTEST_START = 500;

/** Arguments for `load`. `characters` is the size of what they give. */
export interface Entrypoint {
  path: string;
  heading?: string;
  characters: number;
}

export const sizeOf = (entrypoints: Entrypoint[]) => entrypoints.reduce((sum, { characters }) => sum + characters, 0);

/** What to load of a capability for a task, within `budget`: its skill, then the file that matched best. */
export async function entrypointsOf(
  capability: ServedCapability,
  bestPath: string | undefined,
  task: string,
  budget: number,
) {
  const files = capability.files.filter(
    ({ path, bytes }) => (path === "SKILL.md" || path === bestPath) && path !== "mcp.json" && bytes <= MAX_FILE_BYTES,
  );
  const entrypoints: Entrypoint[] = [];
  for (const [at, file] of files.entries()) {
    const text = textOf(file);
    const share = Math.floor((budget - sizeOf(entrypoints)) / (files.length - at));
    if (text) entrypoints.push(...(await partsOf(file.path, text, task, share)));
  }
  return entrypoints;
}

/** The whole file if it fits, else whole sections that do, else its start. */
async function partsOf(path: string, text: string, task: string, budget: number): Promise<Entrypoint[]> {
  const room = Math.min(budget, MAX_LOAD_CHARS);
  if (text.length <= room) return [{ path, characters: text.length }];
  const subtrees = isMarkdown(path) ? subtreesOf(text) : [];
  const ranked = (await rankSubtrees(text, subtrees, task)).map(({ subtree }) => subtree);
  const fitting = ranked.filter(({ characters }) => characters <= room);
  const chosen: Subtree[] = [];
  let left = room;
  for (const subtree of fitting.length > 0 ? fitting : subtrees) {
    const overlaps = chosen.some(({ start, end }) => start < subtree.end && subtree.start < end);
    const empty = text.slice(subtree.contentStart, subtree.end).trim() === "";
    if (overlaps || empty || subtree.characters > left || chosen.length === MAX_SECTIONS) continue;
    chosen.push(subtree);
    left -= subtree.characters;
  }
  if (chosen.length === 0) return room < SHORTEST_START ? [] : [{ path, characters: room }];
  return chosen.sort((a, b) => a.start - b.start).map(({ name, characters }) => ({ path, heading: name, characters }));
}
