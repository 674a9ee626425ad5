import { isInScope } from "./project.ts";

/** How many concepts one project has, in all and in each folder and type. */
export interface ProjectLayout {
  /** Undefined for the global concepts. */
  project?: string;
  concepts: number;
  folders: Count[];
  types: Count[];
}

export type Count = [name: string, concepts: number];

export type Layout = Pick<ProjectLayout, "folders" | "types">;

/** The folders and types of one project's concepts and the global ones, commonest first. */
export function layoutInScope(layouts: ProjectLayout[], project: string | undefined): Layout {
  const inScope = layouts.filter((layout) => isInScope(layout, project));
  return {
    folders: sumCounts(inScope.flatMap(({ folders }) => folders)),
    types: sumCounts(inScope.flatMap(({ types }) => types)),
  };
}

/** Adds up the counts of each name, commonest first. */
export function sumCounts(counts: Count[]): Count[] {
  const sums = new Map<string, number>();
  for (const [name, concepts] of counts) sums.set(name, (sums.get(name) ?? 0) + concepts);
  return [...sums].sort(([a, inA], [b, inB]) => inB - inA || (a < b ? -1 : 1));
}
