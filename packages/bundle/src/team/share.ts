import { realpathSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import {
  type Fields,
  findBlock,
  instant,
  type Link,
  listOf,
  patchFrontmatter,
  rewriteLinks,
  toHref,
} from "@librarian/okf";
import { editConcept } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { linksIn, linkTarget, resolveLink } from "../links.ts";
import { isInboxNote } from "../paths.ts";
import { HASH_KEY } from "../sources.ts";
import type { Committed, Concept, Edit } from "../types.ts";
import type { TeamBase } from "./combined-notes.ts";
import { makesUnreadable } from "./docs.ts";
import { gitIdentity, teamActor } from "./identity.ts";
import { isAboutCheckout } from "./presentation.ts";
import { fromRepoLinks, isRepoPath, toRepoPath } from "./repo-paths.ts";

/** Keys about one person's use of a note. They stay behind. */
const PERSONAL_KEYS =
  /^(?:project|from_project|pinned|pinned_by|loaded_by|intent|suggested_path|replaces|verified|imported_\w+)$/i;

export interface Shared {
  /** Each note's personal path and its `repo:` path. */
  moved: { from: string; to: string }[];
  /** The change to the team's notes, and the one to the personal bundle. */
  changes: [Committed, Committed];
  warnings: string[];
}

/**
 * Moves personal notes to the team's folder. They may link to one another, but to no note that stays personal. The
 * team's copies are written first, so a failure in between loses nothing.
 */
export async function share(personal: KnowledgeBase, repo: TeamBase, paths: string[], actor: string): Promise<Shared> {
  const notes = new Map(paths.map((path) => sharableNote(personal, path)).map((note) => [note.path, note]));
  const destinations = new Map([...notes.values()].map((note) => [note.path, destinationOf(repo, note)]));
  const links = (await Promise.all([...notes.keys()].map((path) => personal.links(path)))).flat();
  const leak = links.find(({ from, to }) => notes.has(from) && to && !notes.has(to));
  if (leak) {
    throw new UserError(
      `Nothing was shared: ${leak.from} links to the personal note ${leak.to}. Take the link out, or name both.`,
    );
  }

  const identity = await gitIdentity(repo);
  const agent = await teamActor(repo, actor);
  const copies = [...notes.values()].map((note): Edit => {
    const author = (note.frontmatter.generated as Fields | undefined)?.by;
    const isAgents = typeof author === "string" && !author.startsWith("human:");
    const generated = { by: isAgents || !identity ? agent : `human:${identity}`, at: instant(new Date(note.date)) };
    const fields = { ...teamFields(personal, repo, note), generated };
    const edit = (text: string): string =>
      fromRepoLinks(relink(patchFrontmatter(text, fields), note.path, destinations));
    const path = destinations.get(note.path) as string;
    return { path, sharedFrom: note.path, before: null, after: editConcept(note, edit) };
  });
  const summary = `Shared ${clip([...destinations.values()].map(toRepoPath).join(", "), 400)}`;
  const added = await repo.commit({ actor: agent, summary, edits: copies });

  const incoming = links.filter(({ from }) => !notes.has(from));
  const linking = [...new Set(incoming.map(({ from }) => from))].flatMap((path) => personal.read(path) ?? []);
  const edits = [
    ...[...notes.values()].map(({ path, bytes }) => ({ path, before: bytes, after: null })),
    ...linking.map((note) => ({ path: note.path, before: note.bytes, after: pointAtRepo(note, destinations) })),
  ];
  const removed = await personal.commit({ actor, summary, edits });
  const { brokenLinks } = await personal.inventory();
  const broken = brokenLinks.filter((link) =>
    incoming.some(({ from, target }) => from === link.from && target === link.target),
  );
  return {
    moved: [...destinations].map(([from, to]) => ({ from, to: toRepoPath(to) })),
    changes: [added, removed],
    warnings: [
      ...added.warnings,
      ...removed.warnings,
      ...broken.map(
        ({ from, target }) => `${from} still names ${target}, as a wiki link or a source. Mend it by hand.`,
      ),
    ],
  };
}

function sharableNote(personal: KnowledgeBase, path: string): Concept {
  if (isRepoPath(path)) throw new UserError(`${path} is in the repository already.`);
  const note = personal.read(path);
  if (!note) throw new UserError(`There is no concept ${path}. \`librarian search\` finds it.`, "not-found");
  if (/^(?:mcp tools|book text)$/i.test(note.type)) {
    throw new UserError(`${note.path} is of type ${note.type}, which each person keeps for themselves.`);
  }
  if (note.frontmatter.intent === "update") throw new UserError(`${note.path} is a correction that waits to be filed.`);
  const fault = note.problems.find(makesUnreadable);
  if (fault) throw new UserError(`Nothing was shared. ${note.path}:${fault.line}: ${fault.message}`);
  return note;
}

function destinationOf(repo: TeamBase, note: Concept): string {
  const path = repo.team.folder + (isInboxNote(note) ? `/${posix.basename(note.path)}` : note.path);
  if (!repo.read(path)) return path;
  throw new UserError(`Nothing was shared: ${toRepoPath(path)} exists. Rename ${note.path}, or merge the two by hand.`);
}

/** The changes to a note's frontmatter that make it a team's. */
function teamFields(personal: KnowledgeBase, repo: TeamBase, note: Concept): Fields {
  const dropped = Object.keys(note.frontmatter).filter((key) => PERSONAL_KEYS.test(key));
  const sources = listOf(note.frontmatter.sources).map((source) => teamSource(personal, repo, note, source));
  return {
    ...Object.fromEntries(dropped.map((key) => [key, null])),
    ...(!note.type && { type: "Note" }),
    ...(isInboxNote(note) && { type: "Note", status: null }),
    ...(sources.length > 0 && { sources }),
  };
}

/** A source as teammates can follow it. One that was stale stays so. */
function teamSource(personal: KnowledgeBase, repo: TeamBase, note: Concept, source: unknown): unknown {
  const { project = note.project, ...entry } = (
    typeof source === "string" ? { resource: source } : (source ?? {})
  ) as Fields;
  const resource = String(entry.resource);
  if (isRepoPath(resource)) {
    if (!project || isAboutCheckout(repo.team.checkout, String(project))) return entry;
    throw new UserError(`Nothing was shared: the source ${resource} of ${note.path} is in ${project}. Take it out.`);
  }
  const hash = resource.startsWith("file:") && personal.sources.hash(resource);
  const file = hash ? realpathSync.native(fileURLToPath(resource)) : "";
  if (!file.startsWith(`${repo.root}/`)) return source;
  const inRepo = toRepoPath(file.slice(repo.root.length));
  const isStale = entry[HASH_KEY] !== undefined && entry[HASH_KEY] !== hash;
  return { ...entry, resource: inRepo, [HASH_KEY]: isStale ? entry[HASH_KEY] : repo.sources.hash(inRepo) };
}

/** A shared note's text with its links to the others pointing at their new paths. Wiki links go by name, and stay. */
function relink(text: string, from: string, destinations: Map<string, string>): string {
  const links = linksIn(text, findBlock(text)?.bodyStart ?? 0).filter(({ kind }) => kind !== "wiki");
  return rewriteLinks(text, links, (link) => destinationOfLink(link, from, destinations));
}

/** A personal note's bytes with its Markdown links to shared notes as `repo:` links. */
function pointAtRepo(note: Concept, destinations: Map<string, string>): Uint8Array {
  const links = linksIn(note.text, note.bodyStart).filter(({ kind }) => kind === "markdown");
  return editConcept(note, (original) =>
    links.reduceRight((text, link) => {
      const to = destinationOfLink(link, note.path, destinations);
      return to ? text.slice(0, link.start) + toRepoPath(toHref(to)) + text.slice(link.end) : text;
    }, original),
  );
}

function destinationOfLink(link: Link, from: string, destinations: Map<string, string>): string | undefined {
  const wanted = linkTarget(link, from);
  return wanted && destinations.get(resolveLink(wanted, from, [...destinations.keys()]) ?? "");
}
