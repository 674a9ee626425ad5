import type { Database } from "bun:sqlite";
import { sha256 } from "@librarian/base/hash";
import { clip } from "@librarian/base/text";
import { wordsOf } from "../left-out.ts";
import type { MomentKind, Turn } from "../types.ts";

const EXCERPT_CHARS = 1500;
const QUOTED_LINE = /^[ \t]*>.*\n?/gm;

/** A turn that is worth a worker's look. */
export interface Moment {
  /** A hash of its project and its words, so it is the same wherever they are repeated. */
  key: string;
  path: string;
  kind: MomentKind;
  client: string;
  project?: string;
  at: string;
  /** Without the lines that it quotes, and with nothing that the agent said, since either may repeat a fetched page. */
  text: string;
}

const MOMENTS = "SELECT * FROM turns WHERE moment IS NOT NULL AND at > ? ORDER BY at DESC";

/** The moments since a time, newest first, and each wording once. */
export function momentsSince(db: Database, since: string): Moment[] {
  const turns = db.query<Turn & { moment: MomentKind }, [string]>(MOMENTS).all(since);
  const moments = turns.map(({ path, moment: kind, client, project, at, text }) => ({
    key: sha256(`${project} ${wordsOf(text).join(" ")}`).slice(0, 16),
    path,
    kind,
    client,
    project: project ?? undefined,
    at,
    text: clip(text.replace(QUOTED_LINE, ""), EXCERPT_CHARS),
  }));
  const wordings = Map.groupBy(moments, ({ client, key }) => `${client} ${key}`);
  return [...wordings.values()].flatMap((repeats) => repeats.slice(0, 1));
}
