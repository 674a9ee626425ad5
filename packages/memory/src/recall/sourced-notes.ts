import { existsSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Concept } from "@librarian/bundle/read-only";
import { resourcesOf, withoutPosition } from "@librarian/okf";
import { replacementOf } from "./replaced.ts";
import type { Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

/** Of the notes whose sources include a file of the same name, only this many of the newest are read. */
const MAX_READ = 40;

/** The notes that name one of these files as a source, newest first. Relative sources start at `projectRoot`. */
export function notesSourcedFrom(listener: Listener, files: string[], projectRoot: string): Concept[] {
  const { bundle, project } = listener;
  const wanted = new Set(files.map(realPath));
  const entries = bundle.find(
    { sourceName: files.map((file) => basename(file)), project, onlyProject: true },
    MAX_READ,
  );
  const namesWanted = (concept: Concept): boolean =>
    resourcesOf(concept.frontmatter).some((resource) => {
      // A global note's relative source belongs to no checkout in particular.
      const file = fileOf(resource, concept.project && projectRoot);
      return file !== undefined && wanted.has(realPath(file));
    });
  const paths = new Set([...bundle.unindexed(), ...entries].map(({ path }) => path));
  const concepts = [...paths].flatMap((path) => bundle.read(path) ?? []).filter(namesWanted);
  return concepts.filter((concept) => !whyWithheld(concept, listener) && !replacementOf(listener, concept, concepts));
}

function fileOf(resource: string, root: string | undefined): string | undefined {
  const path = withoutPosition(resource);
  if (path.startsWith("file:///")) return URL.canParse(path) ? fileURLToPath(path) : undefined;
  if (path.startsWith("/")) return path;
  return root && resolve(root, path.replace(/^repo:\/*/, ""));
}

function realPath(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}
