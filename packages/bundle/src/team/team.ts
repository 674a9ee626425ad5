import { UserError } from "@librarian/base/errors";
import { entriesIn } from "@librarian/base/private-files";
import { isHidden } from "../paths.ts";
import { CONFIG_FILE, readConfig, type TeamConfig } from "./config.ts";
import { toRepoPath } from "./repo-paths.ts";

/** A working tree of a Git repository. */
export interface Checkout {
  /** Its real path. */
  root: string;
  /** The repository's name, such as `acme/api`. */
  project: string;
  /** The real path of the Git folder that it shares with the other worktrees of its clone. */
  clone: string;
}

/** Which files of a checkout are the team's notes, and which its docs. Paths start at the checkout's root. */
export class Team {
  /** The folder of the notes, such as `/memory`. */
  readonly folder: string;
  private readonly included: DocsGlob[];
  private readonly leftOut: DocsGlob[];

  /** Undefined for a checkout with no `librarian.toml`. Throws `ConfigError`. */
  static of(checkout: Checkout): Team | undefined {
    const config = readConfig(checkout.root);
    return config && new Team(checkout, config);
  }

  constructor(
    readonly checkout: Checkout,
    readonly config: TeamConfig,
  ) {
    this.folder = `/${config.bundle}`;
    this.included = config.docs.filter((glob) => !glob.startsWith("!")).map((glob) => new DocsGlob(glob));
    this.leftOut = config.docs.filter((glob) => glob.startsWith("!")).map((glob) => new DocsGlob(glob.slice(1)));
  }

  isNote(path: string): boolean {
    return path.normalize("NFC").startsWith(`${this.folder}/`);
  }

  /** Whether a file is a note or a doc, or whether a folder may hold one. */
  covers(path: string, isFolder = false): boolean {
    if (path === "/" || this.isNote(path)) return true;
    const relative = path.slice(1).normalize("NFC");
    if (isFolder && `${this.folder}/`.startsWith(`/${relative}/`)) return true;
    if (this.leftOut.some((glob) => glob.matches(relative))) return false;
    if (isFolder) return this.included.some((glob) => glob.mayMatchIn(relative));
    return /\.md$/i.test(path) && this.included.some((glob) => glob.matches(relative));
  }

  /** The Markdown files among the notes and docs, from the disk. No link is followed. */
  files(folder = ""): string[] {
    return entriesIn(this.checkout.root + folder).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (isHidden(entry.name) || !this.covers(path, entry.isDirectory())) return [];
      if (entry.isDirectory()) return this.files(path);
      return /\.md$/i.test(path) ? [path] : [];
    });
  }

  /** Throws unless the path is that of a note or a doc. */
  checkReadable(path: string, isFolder = false): void {
    if (this.covers(path, isFolder)) return;
    throw new UserError(
      `${toRepoPath(path)} is neither among the team's notes in ${this.folder}/ nor a doc that ${CONFIG_FILE} names.`,
    );
  }

  /** Throws unless the path is that of a note. */
  checkWritable(path: string): void {
    if (this.isNote(path) && /\.md$/i.test(path)) return;
    throw new UserError(
      `Librarian writes only the team's notes in ${this.folder}/. Edit ${toRepoPath(path)} as you would any other file.`,
    );
  }
}

/** One glob of `docs`. One that matches a folder takes all that is in it. */
export class DocsGlob {
  private readonly whole: Bun.Glob[];
  /** A pattern for each name in the path, up to the first `**`. */
  private readonly names: Bun.Glob[];

  constructor(pattern: string) {
    this.whole = [new Bun.Glob(pattern), new Bun.Glob(`${pattern}/**`)];
    const names = pattern.split("/");
    const fixed = names.includes("**") ? names.slice(0, names.indexOf("**")) : names;
    this.names = fixed.map((name) => new Bun.Glob(name));
  }

  matches(path: string): boolean {
    return this.whole.some((glob) => glob.match(path));
  }

  mayMatchIn(folder: string): boolean {
    return folder.split("/").every((name, depth) => this.names[depth]?.match(name) ?? true);
  }
}
