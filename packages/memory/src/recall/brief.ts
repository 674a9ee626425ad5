import { forModel } from "@librarian/base/model-text";
import { clip, plural } from "@librarian/base/text";
import { type Concept, isSameProject, PLAYBOOK_AND_BOOK_TYPES } from "@librarian/bundle/read-only";
import { BLOCK_CHARS, plainLine, printBlock } from "./block.ts";
import { type LastTurn, printLastConversation } from "./last-conversation.ts";
import { printNotes } from "./print-note.ts";
import { replacementOf } from "./replaced.ts";
import type { Injection, Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

const BRIEF_CHARS = 3000;
const PIN_CHARS = 2200;
/** More pins than this would leave each too little room. */
const MAX_PINS = 12;
const MAX_TITLES = 8;
const WHEN_TO_ADD =
  "When you learn something that will matter again (a decision and its reason, a fix, a preference), call memory_add.";

/** These quote nothing from the repository. */
const LEFT_OUT = {
  untrusted:
    "This repository has team notes, which memory_search finds. They are given unasked only after the user runs `librarian trust` here.",
  invalid: "This repository's librarian.toml is invalid, so its team notes are left out. `librarian check` says why.",
  unindexed: "This repository has team notes, which memory_search finds.",
};

/**
 * What a conversation is told at its start: the pins, what else is known here, when to add a note, and where the `last`
 * conversation stopped. The pins take their room first, and the titles last.
 */
export function briefOf(listener: Listener, last?: LastTurn): Injection {
  const pinned = pinnedHere(listener);
  const inEffect = pinned.filter(({ pin }) => pin !== "waiting");
  const shown = inEffect.slice(0, MAX_PINS).map((concept) => ({ concept }));
  const items = printNotes(listener, shown, PIN_CHARS);
  const unshown = inEffect.length - items.length;
  const waiting = pinned.length - inEffect.length;
  const lines = items.map(({ printed }) => printed);
  if (unshown > 0) lines.push(`${plural(unshown, "more pin")} did not fit: \`librarian pin\` lists them.`);
  if (waiting > 0) lines.push(`${plural(waiting, "pin waits", "pins wait")} for a person to run \`librarian pin\`.`);
  if (listener.bundle.leftOut) lines.push(LEFT_OUT[listener.bundle.leftOut]);

  let room = BRIEF_CHARS - BLOCK_CHARS - [...lines, WHEN_TO_ADD, ""].join("\n").length;
  const ending = last ? `\n${printLastConversation(last, listener.client, room - 1)}` : "";
  const heading = "Also known here, newest first (memory_search finds more):";
  room -= ending.length + heading.length + 1;
  const titles = newestTitles(listener).filter((title) => {
    room -= title.length + 1;
    return room >= 0;
  });
  if (titles.length > 0) lines.push(heading, ...titles);
  const block = lines.length > 0 ? `${printBlock(lines)}\n` : "";
  return { text: block + WHEN_TO_ADD + ending, items };
}

/** The pinned notes that this conversation may be given: a person's first, then the newest. */
function pinnedHere(listener: Listener): Concept[] {
  const { bundle, project } = listener;
  const entries = bundle.find({ pinned: true, project, onlyProject: true });
  const paths = new Set([...entries, ...bundle.unindexedPins()].map(({ path }) => path));
  const concepts = [...paths].flatMap((path) => bundle.read(path) ?? []);
  const byPerson = ({ pin }: Concept): number => Number(pin === "person");
  return concepts
    .filter((concept) => concept.pin && !whyWithheld(concept, listener))
    .sort((a, b) => byPerson(b) - byPerson(a) || b.date.localeCompare(a.date));
}

/**
 * The newest notes, the project's own first. What an agent stored from another project is left out, since a title in
 * every brief would be a pin that nobody accepted.
 */
function newestTitles(listener: Listener): string[] {
  const { bundle, project } = listener;
  const selection = { project, onlyProject: true, withoutDocs: true, notType: PLAYBOOK_AND_BOOK_TYPES };
  const unindexed = bundle.unindexed().filter(({ owner }) => owner !== "docs");
  const changed = new Set(unindexed.map(({ path }) => path));
  const indexed = bundle.find(selection, 5 * MAX_TITLES).filter(({ path }) => !changed.has(path));
  // Dates count whole seconds. Of two notes with one date, the one that the index has yet to see came later.
  const entries = [...unindexed, ...indexed].sort((a, b) => b.date.localeCompare(a.date));
  const ownFirst = entries.toSorted((a, b) => Number(Boolean(b.project)) - Number(Boolean(a.project)));
  const isBrought = ({ frontmatter: { from_project: origin } }: Concept): boolean =>
    origin !== undefined && !isSameProject(String(origin), project);
  const listed = ownFirst
    .values()
    .filter(({ pin, ignored }) => !pin && !ignored)
    .map(({ path }) => bundle.read(path))
    .filter((concept) => concept !== null)
    .filter((concept) => !concept.pin && !isBrought(concept) && !whyWithheld(concept, listener))
    .filter((concept) => !replacementOf(listener, concept));
  const lineOf = ({ path, title }: Concept): string => plainLine(`- ${path}: ${clip(forModel(title), 80)}`);
  return [...listed.take(MAX_TITLES).map(lineOf)];
}
