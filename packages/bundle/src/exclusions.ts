import { UserError } from "@librarian/base/errors";
import ignore, { type Ignore } from "ignore";
import type { Team } from "./team/team.ts";

/** The paths that `LIBRARIAN_EXCLUDE` leaves out of the bundle: they are not searched, read, written or exported. */
export class Exclusions {
  private readonly patterns?: Ignore;

  /** `patterns` are written as the lines of a `.gitignore` at the bundle's root. A `team` leaves out the rest of its checkout. */
  constructor(
    patterns: string[] = [],
    private readonly team?: Team,
  ) {
    if (patterns.length > 0) this.patterns = ignore().add(patterns);
  }

  has(path: string, isFolder = false): boolean {
    if (this.team) return !this.team.covers(path, isFolder);
    if (!this.patterns || path.length < 2) return false;
    return this.patterns.ignores(path.slice(1) + (isFolder ? "/" : ""));
  }

  /** Returns `path`, or throws a `UserError` if it is left out. */
  check(path: string, isFolder = false): string {
    this.team?.checkReadable(path, isFolder);
    if (!this.has(path, isFolder)) return path;
    throw new UserError(`${path} is left out by LIBRARIAN_EXCLUDE. Change that setting to use it.`);
  }
}
