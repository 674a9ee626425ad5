import { clip } from "@librarian/base/text";
import { snippet } from "../snippet.ts";
import { type Found, MIN_VALUE, type Piece, scorePieces } from "./score-pieces.ts";

/** The best piece of each of this many hits is shown before any other piece. */
const LEADING_HITS = 5;
/** What a line costs beside its text: an indent and a line end. */
const LINE_CHARS = 4;
const GAP = "… ";
const HEADING_CHARS = 80;
const MIN_SNIPPET_CHARS = 60;

/**
 * The lines to show for each hit, in their document's order. All hits share `budget` characters, which go to the lines
 * that best answer the query, wherever they are. A line starts with `… ` where text before it was left out.
 */
export function chooseEvidence(query: string, hits: Found[], budget: number): string[][] {
  const byHit = scorePieces(query, hits);
  const bestFirst = (a: Piece, b: Piece): number => b.value - a.value;
  const bestOfHit = byHit.flatMap((pieces) => pieces.toSorted(bestFirst)[0] ?? []);
  const leading = bestOfHit.slice(0, LEADING_HITS);
  const worthShowing = byHit.flat().filter((piece) => piece.value >= MIN_VALUE || bestOfHit.includes(piece));
  const hitOf = new Map(byHit.flatMap((pieces, at) => pieces.map((piece) => [piece, at])));

  const chosen = new Set<Piece>();
  const paidHeadings = new Set<string>();
  let left = budget;
  for (const piece of new Set([...leading, ...worthShowing.sort(bestFirst)])) {
    const section = `${hitOf.get(piece)} ${piece.heading}`;
    const headingCost = piece.heading && !paidHeadings.has(section) ? costOf(headingLine(piece)) : 0;
    const room = left - headingCost - costOf("");
    // A leading hit must show something, even when its best piece is larger than the room.
    if (leading.includes(piece) && costOf(piece.text) + headingCost > left && room >= MIN_SNIPPET_CHARS) {
      piece.text = snippet(piece.text, query, Math.max(MIN_SNIPPET_CHARS, Math.floor(room / leading.length)));
    }
    const cost = costOf(piece.text) + headingCost;
    if (cost > left) continue;
    left -= cost;
    chosen.add(piece);
    paidHeadings.add(section);
  }
  return byHit.map((pieces, at) => linesOf(pieces, chosen, hits[at]?.heading ?? ""));
}

function costOf(text: string): number {
  const lines = text.split("\n").length;
  // Before a block, the mark of a gap takes a line of its own.
  return text.length + GAP.length + LINE_CHARS * (lines > 1 ? lines + 1 : 1);
}

function headingLine({ heading }: Piece): string {
  return `# ${clip(heading, HEADING_CHARS)}`;
}

/** A hit's chosen pieces. A section's heading is printed unless the hit's own line has just named it. */
function linesOf(pieces: Piece[], chosen: Set<Piece>, hitHeading: string): string[] {
  const lines: string[] = [];
  let heading = hitHeading;
  for (const [at, piece] of pieces.entries()) {
    if (!chosen.has(piece)) continue;
    const isNewSection = piece.heading !== heading;
    if (isNewSection && piece.heading) lines.push(headingLine(piece));
    heading = piece.heading;
    const skipsText = lines.length > 0 && !isNewSection && !(piece.follows && chosen.has(pieces[at - 1] as Piece));
    const isBlock = piece.text.includes("\n");
    if (skipsText && isBlock) lines.push(GAP.trim());
    lines.push(...(skipsText && !isBlock ? GAP + piece.text : piece.text).split("\n"));
  }
  return lines;
}
