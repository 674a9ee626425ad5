import { entriesIn } from "@librarian/base/private-files";
import type { Checkout } from "../types.ts";
import { Team } from "./team.ts";

/** Where repositories usually keep docs and decision records. */
const DOCS_FOLDER = /^(?:docs?|documentation|adrs?|decisions|rfcs?|architecture|design|runbooks?|handbook|wiki)$/i;
const TOP_DOC = /^(?:readme|contributing|architecture|design|development|hacking)\.md$/i;

export interface FoundDocs {
  glob: string;
  files: number;
}

/** Globs for the docs that a checkout seems to have, beside the notes in `bundle`. */
export function findDocs(checkout: Checkout, bundle: string): FoundDocs[] {
  const globs = entriesIn(checkout.root).flatMap((entry) => {
    if (entry.isDirectory()) return DOCS_FOLDER.test(entry.name) ? [`${entry.name}/**/*.md`] : [];
    return entry.isFile() && TOP_DOC.test(entry.name) ? [entry.name] : [];
  });
  const found = globs.sort().map((glob) => {
    const team = new Team(checkout, { bundle, docs: [glob] });
    return { glob, files: team.files().filter((path) => !team.isNote(path)).length };
  });
  return found.filter(({ files }) => files > 0);
}
