import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import { type Concept, isInboxNote, trustLabels } from "@librarian/bundle/read-only";
import type { Fields } from "@librarian/okf";
import { chooseEvidence, type Hit } from "@librarian/search";
import { plainLine, quote } from "./block.ts";
import type { Item, Listener } from "./types.ts";

const TITLE_CHARS = 100;
/** With less room than this for its text, a note is left out. */
const MIN_TEXT_CHARS = 40;

/** A note to print. `passages` are the parts of it that matched `query`, for when all of it does not fit. */
export interface Shown {
  concept: Concept;
  match?: { query: string; passages: Hit["context"] };
  /** Text to give in place of the note's body. */
  text?: string;
}

/** Prints notes in at most `chars` characters, line ends included. What a short note leaves goes to the longer ones. */
export function printNotes(listener: Listener, notes: Shown[], chars: number): Item[] {
  const drafts = notes.map((note) => {
    const head = headOf(listener, note);
    const text = forModel(note.text ?? (note.concept.body.trim() || note.concept.description));
    return { ...note, head, text, printed: [head, quote(text)].filter(Boolean).join("\n") };
  });
  let left = chars;
  const shortestFirst = drafts.toSorted((a, b) => a.printed.length - b.printed.length);
  for (const [at, draft] of shortestFirst.entries()) {
    const share = Math.floor(left / (drafts.length - at)) - 1;
    if (draft.printed.length > share) {
      const room = share - draft.head.length - 1;
      draft.printed = room < MIN_TEXT_CHARS ? "" : `${draft.head}\n${excerpt(draft.text, draft, room)}`;
    }
    left -= draft.printed.length + 1;
  }
  return drafts
    .filter(({ printed }) => printed)
    .map(({ concept, printed }) => ({ path: concept.path, version: concept.hash, printed }));
}

function excerpt(text: string, { concept, match }: Shown, room: number): string {
  if (!match) return clip(quote(text), room);
  const found = { score: 1, title: concept.title, heading: "", context: match.passages };
  const [lines = []] = chooseEvidence(match.query, [found], room);
  return clip(quote(lines.join("\n") || text), room);
}

function headOf({ bundle }: Listener, { concept, text }: Shown): string {
  const labels = trustLabels({ ...concept, project: undefined }, bundle.staleness(concept));
  const marks = [labels, ...originMarks(concept)].join(", ");
  // The titles of these only repeat their first words.
  const isUntitled = isInboxNote(concept) || text !== undefined;
  const title = isUntitled ? "" : `: ${clip(forModel(concept.title), TITLE_CHARS)}`;
  return plainLine(`${concept.path} (${marks})${title}`);
}

/** Says when no person stands behind a note or its pin, and where it came from. */
function originMarks({ frontmatter, trust, pin }: Concept): string[] {
  if (pin === "person") return ["pinned"];
  const author = (frontmatter.generated as Fields | undefined)?.by;
  const { from_project: origin } = frontmatter;
  const isGenerated = origin !== undefined || (typeof author === "string" && !author.startsWith("human:"));
  const marks = [
    pin === "agent" && "pinned by an agent",
    typeof origin === "string" && `stored by an agent in project ${clip(origin, 60)}`,
    isGenerated && trust !== "human-reviewed" && "unreviewed",
  ];
  return marks.filter((mark) => mark !== false);
}
