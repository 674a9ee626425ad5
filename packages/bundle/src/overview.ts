import { existsSync, opendirSync, statSync } from "node:fs";
import { forIndex } from "@librarian/base/model-text";
import { writePrivately } from "@librarian/base/private-files";
import { clip, oneLine, plural } from "@librarian/base/text";
import type { BundleIndex } from "./index/bundle-index.ts";
import { type Count, layoutInScope, type ProjectLayout } from "./layout.ts";
import { isConflictPath } from "./paths.ts";
import { isInScope } from "./project.ts";
import { readCached, stateFolder } from "./state.ts";
import type { Concept, Entry } from "./types.ts";

const OVERVIEW = "overview.json";
const VERSION = 2;
/** How many folders, types and titles are saved for each project, which is about what `instructions` can hold. */
const SAVED = { folders: 24, types: 16, newest: 12, pinChars: 700 };

interface Overview {
  version: number;
  /** The state of the bundle that it describes. */
  fingerprint: string;
  /** How many concepts there are in all, ready to show: formatting a number would slow the start. */
  size: string;
  /** The folders and types of each project count the global concepts too. */
  projects: (ProjectLayout & { newest: Title[] })[];
  pins: SavedPin[];
}

/** A pin that is in effect, with the start of its note's text. */
interface SavedPin extends Pick<Entry, "path" | "project" | "pin"> {
  text: string;
  modified?: number;
}

interface Title {
  path: string;
  title: string;
  date: string;
  /** When its file had last changed. */
  modified?: number;
}

/**
 * A few lines on what the bundle holds, for a server's `instructions`. They name only the concepts of `project` and
 * global ones. They are needed before the bundle is opened, so they come from the last saved overview, less what has
 * changed or gone since.
 */
export function readOverview(root: string, project: string | undefined): string {
  const { size, projects } = readSaved(root) ?? {};
  if (!projects)
    return hasNotes(root) ? "An empty memory_search lists the newest notes." : "The memory is empty so far.";
  const inScope = projects.filter((saved) => isInScope(saved, project));
  // The longest name has the widest scope: `red/api` takes in `api`, and both take in the global concepts.
  const [widest] = inScope.toSorted((a, b) => (b.project ?? "").length - (a.project ?? "").length);
  const { folders = [], types = [] } = widest ?? {};
  const titles = inScope
    .flatMap(({ newest }) => newest)
    .sort((a, b) => (a.date < b.date ? 1 : -1))
    .slice(0, SAVED.newest)
    .filter(({ path, modified }) => modified !== undefined && modified === modifiedAt(root + path))
    .map(({ title }) => JSON.stringify(title));
  const withCounts = (counts: Count[]): string[] =>
    counts.flatMap(([name, count]) => (name && name !== "/" ? [`${clip(name, 40)} ${count}`] : []));
  const parts = {
    Folders: joinWithin(withCounts(folders.filter(([folder]) => existsSync(root + folder))), 250),
    Types: joinWithin(withCounts(types), 170),
    Newest: joinWithin(titles, 400),
  };
  const lines = Object.entries(parts).flatMap(([name, items]) => (items ? [`${name}: ${items}.`] : []));
  return [`The memory holds ${size}.`, ...lines].join("\n");
}

/** The pins of `project` and the global ones, a person's first, less those whose notes have changed since the overview. */
export function readSavedPins(root: string, project: string | undefined): SavedPin[] {
  return (readSaved(root)?.pins ?? [])
    .filter((saved) => isInScope(saved, project) && saved.modified === modifiedAt(root + saved.path))
    .sort((a, b) => Number(b.pin === "person") - Number(a.pin === "person"));
}

/** Saves an overview for the next process to read. A failure to write it is ignored. */
export function writeOverview(root: string, index: BundleIndex, read: (path: string) => Concept | null): void {
  const fingerprint = index.fingerprint();
  if (!existsSync(root) || readSaved(root)?.fingerprint === fingerprint) return;
  // The title of a waiting pin, or of a global note from one project's agent, must not reach every conversation.
  const mayList = ({ path, pin, project }: Entry): boolean =>
    !pin && (project !== undefined || !read(path)?.frontmatter.from_project);
  const listed = index.newestOfEachProject(SAVED.newest).filter(mayList);
  const newest = Map.groupBy(listed, ({ project }) => project);
  const layouts = index.layouts();
  const projects = layouts.map(({ project, concepts }) => {
    const { folders, types } = layoutInScope(layouts, project);
    const titles = (newest.get(project) ?? []).map(({ path, title, date }) => {
      return { path, title: clip(title, 60), date, modified: modifiedAt(root + path) };
    });
    return {
      project,
      concepts,
      folders: folders.slice(0, SAVED.folders),
      types: types.slice(0, SAVED.types),
      newest: titles,
    };
  });
  const total = layouts.reduce((sum, { concepts }) => sum + concepts, 0);
  try {
    const pins = index.find({ pinned: true }).flatMap(({ path }) => pinToSave(root, path, read) ?? []);
    const overview: Overview = { version: VERSION, fingerprint, size: plural(total, "concept"), projects, pins };
    writePrivately(`${stateFolder(root, "cache")}/${OVERVIEW}`, JSON.stringify(overview));
  } catch {}
}

function pinToSave(root: string, path: string, read: (path: string) => Concept | null): SavedPin | undefined {
  const modified = modifiedAt(root + path);
  const concept = read(path);
  if (!concept?.pin || concept.pin === "waiting" || concept.status === "deprecated") return undefined;
  if (concept.unmerged || isConflictPath(path)) return undefined;
  const { project, pin, body, description, title } = concept;
  return { path, project, pin, text: clip(forIndex(body.trim() || description || title), SAVED.pinChars), modified };
}

function readSaved(root: string): Overview | undefined {
  try {
    const overview: Overview = JSON.parse(readCached(root, OVERVIEW) ?? "");
    return overview.version === VERSION ? overview : undefined;
  } catch {
    return undefined;
  }
}

function modifiedAt(file: string): number | undefined {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return undefined;
  }
}

/** Whether the top folder holds a note or a folder. Its names are not shown: they may be another project's. */
function hasNotes(root: string): boolean {
  try {
    const folder = opendirSync(root);
    let entry = folder.readSync();
    while (entry && /^(?:\.|index\.md$|log\.md$)/.test(entry.name)) entry = folder.readSync();
    folder.closeSync();
    return entry !== null;
  } catch {
    return false;
  }
}

/** As many of the items as fit in `bytes`. */
function joinWithin(items: string[], bytes: number): string {
  let used = 0;
  const shown = items.map(oneLine).filter((item) => {
    used += Buffer.byteLength(item) + 2;
    return used <= bytes;
  });
  return shown.join(", ") + (shown.length < items.length ? ", …" : "");
}
