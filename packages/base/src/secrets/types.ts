/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
  /** What to call it without giving it away: the name that it was given, such as `DB_PASSWORD`, or its format. */
  name: string;
}

export interface Secret extends Span {
  value: string;
  /** Counted from 1. */
  line: number;
}
