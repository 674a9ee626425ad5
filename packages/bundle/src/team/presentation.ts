// A checkout's own `KnowledgeBase` names a file `/memory/a.md`. Beside the personal bundle it is `repo:/memory/a.md`.
import { keysOfNote, keysOfProject } from "../project.ts";
import type { Checkout, Entry, Selection } from "../types.ts";
import { fromRepoPath, isRepoPath, toRepoPath } from "./repo-paths.ts";
import type { Team } from "./team.ts";

/** A checkout's entry as callers see it. It belongs to the checkout's project, whatever its frontmatter says. */
export function asTeams<T extends Entry>(team: Team, entry: T): T {
  const owner = team.isNote(entry.path) ? "team" : "docs";
  return { ...entry, path: toRepoPath(entry.path), owner, project: team.checkout.project };
}

export function asPersonal<T extends Entry>(entry: T): T {
  return { ...entry, owner: "personal" };
}

export function isAboutCheckout(checkout: Checkout, project: string | undefined, anyOwner = false): boolean {
  return keysOfProject(project, anyOwner).some((key) => keysOfNote(checkout.project).includes(key));
}

/** What a selection asks of the personal bundle and of the checkout. A side that it leaves out is undefined. */
export function splitSelection<T extends Selection>(team: Team, selection: T): { personal?: T; team?: T } {
  const { folder = "/", exclude = [], project, onlyProject, anyOwner, withoutDocs } = selection;
  const top = withoutDocs ? team.folder : "/";
  const ofTeam = {
    ...selection,
    folder: isRepoPath(folder) ? fromRepoPath(folder) : top,
    exclude: exclude.filter(isRepoPath).map(fromRepoPath),
    project: undefined,
    onlyProject: false,
  };
  if (isRepoPath(folder)) return { team: ofTeam };
  const isLeftOut = /[^/]/.test(folder) || (onlyProject && !isAboutCheckout(team.checkout, project, anyOwner));
  return { personal: selection, team: isLeftOut ? undefined : ofTeam };
}

/** The entries of both sides as one list: all of them, or the `newest` few. */
export function joinEntries(team: Team, personal: Entry[], teams: Entry[], newest?: number): Entry[] {
  const entries = [...personal.map(asPersonal), ...teams.map((entry) => asTeams(team, entry))];
  return newest === undefined ? entries : entries.sort((a, b) => b.date.localeCompare(a.date)).slice(0, newest);
}
