import type { Filter, Query } from "@librarian/search";
import { normalizePath } from "../paths.ts";
import { GLOBAL_KEY, keysOfProject } from "../project.ts";
import type { Entry, Selection } from "../types.ts";
import { label, labelsOf, PINNED_LABEL } from "./labels.ts";
import { type Period, periodOf } from "./period.ts";

/** What multiplies the score of a concept about the selection's project. */
export const PROJECT_BOOST = 1.3;

/** A selection in the search engine's terms. */
export interface ResolvedSelection {
  filter: Required<Omit<Filter, "ids">>;
  /** When the concepts must be dated. */
  period?: Period;
  boost: NonNullable<Query["boost"]>;
}

/** The only place that interprets a `Selection`. Searches, listings and drafts all use its result. */
export function resolveSelection(selection: Selection): ResolvedSelection {
  const { type = [], tags = [], folder = "/", project, onlyProject, anyOwner, exclude = [] } = selection;
  const types = [type].flat().filter(Boolean);
  const typeLabels = types.map((name) => label("type", name));
  const tagLabels = tags.map((tag) => label("tag", tag.replace(/^#/, "")));
  const folderPath = normalizePath(folder);
  const folderLabels = folderPath === "/" ? [] : [label("in", folderPath)];
  const projectLabels = (keys: string[]): string[] => keys.map((key) => label("project", key));
  const scopeLabels = onlyProject ? [projectLabels([GLOBAL_KEY, ...keysOfProject(project, anyOwner)])] : [];
  const pinLabels = selection.pinned ? [PINNED_LABEL] : [];
  const sourceLabels = selection.sourceName ? [selection.sourceName.map((name) => label("source", name))] : [];
  const all = [...pinLabels, ...sourceLabels, ...tagLabels, ...folderLabels, ...scopeLabels];
  const none = (selection.notType ?? []).map((name) => label("type", name));
  return {
    filter: { all, any: typeLabels, none, exclude },
    period: periodOf(selection),
    boost: project ? [{ label: projectLabels(keysOfProject(project, true)), factor: PROJECT_BOOST }] : [],
  };
}

/** Whether a selection takes a concept. For concepts that are not in the index, such as a draft's. */
export function isSelected(entry: Entry, selection: Selection): boolean {
  const { filter, period } = resolveSelection(selection);
  if (period && (entry.date < period[0] || entry.date > period[1])) return false;
  const { all, any, none, exclude } = filter;
  const labels = labelsOf(entry);
  const has = (wanted: string | string[]): boolean => [wanted].flat().some((one) => labels.includes(one));
  return all.every(has) && (any.length === 0 || has(any)) && !has(none) && !exclude.includes(entry.path);
}
