/**
 * Which notes belong to which project. A project is named `owner/name`, or just `name` when its repository has no
 * remote. A note with no project is global. Case and Unicode form are ignored.
 */

/** The key of a global note. */
export const GLOBAL_KEY = "";

/**
 * Whether a note is global or belongs to `project`: the test for anything that is shown without being asked for.
 * A note stored as `api` belongs to both `red/api` and `blue/api`. Outside any project, only global notes pass.
 */
export function isInScope(note: { project?: string }, project: string | undefined): boolean {
  const key = projectKey(note.project);
  return key === GLOBAL_KEY || keysOfProject(project).includes(key);
}

/** Whether a note may be merged into a concept: both are global, or the concept is of the note's project. */
export function haveSameReaders(concept: { project?: string }, note: { project?: string }): boolean {
  return note.project ? keysOfProject(note.project).includes(projectKey(concept.project)) : !concept.project;
}

export function isSameProject(a: string | undefined, b: string | undefined): boolean {
  return projectKey(a) === projectKey(b);
}

/** The keys under which the index files a note: its project, and for `red/api` also "`api` of some owner". */
export function keysOfNote(project: string | undefined): string[] {
  const key = projectKey(project);
  return hasOwner(key) ? [key, anyOwnerKey(key)] : [key];
}

/** The keys of the notes that belong to a project. With `anyOwner`, a bare `api` also takes the notes of `red/api`. */
export function keysOfProject(project: string | undefined, anyOwner = false): string[] {
  const key = projectKey(project);
  if (key === GLOBAL_KEY) return [];
  if (hasOwner(key)) return [key, bareName(key)];
  return anyOwner ? [key, anyOwnerKey(key)] : [key];
}

function projectKey(project = GLOBAL_KEY): string {
  return project.trim().normalize("NFC").toLowerCase();
}

function hasOwner(key: string): boolean {
  return /\/./.test(key);
}

function bareName(key: string): string {
  return key.split("/").findLast(Boolean) ?? key;
}

function anyOwnerKey(key: string): string {
  return `*/${bareName(key)}`;
}
