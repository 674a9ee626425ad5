import type { Edit } from "../types.ts";

/** What a draft knows of which files belong together. */
export class Groups {
  private readonly sets: string[][] = [];
  private readonly declared: string[][] = [];

  /** Records files that must land together, such as a moved concept and those that link to it. */
  join(paths: string[]): void {
    this.sets.push(paths);
  }

  /** The same on the author's word, which also says where the content of a deleted file among them went. */
  declare(paths: string[]): void {
    this.join(paths);
    this.declared.push(paths);
  }

  /**
   * The edits, each with its `group`, which is the first of that group's paths. Sets that share a file are one group.
   * A deletion that is neither a move nor declared with a written file may have gone into any, so it joins them all.
   */
  assign(edits: Edit[]): Edit[] {
    const written = edits.filter(({ after }) => after);
    const withWrittenFile = this.declared.filter((paths) => written.some(({ path }) => paths.includes(path)));
    const explained = new Set([...written.map(({ movedFrom }) => movedFrom), ...withWrittenFile.flat()]);
    const unexplained = edits.filter(({ path, after }) => !after && !explained.has(path));
    const sets = [...this.sets];
    if (unexplained.length > 0) sets.push([...unexplained, ...written].map(({ path }) => path));

    const groups = new Map<string, Set<string>>();
    for (const paths of sets) {
      const earlier = new Set(paths.map((path) => groups.get(path) ?? []));
      const merged = new Set([...paths, ...[...earlier].flatMap((group) => [...group])]);
      for (const path of merged) groups.set(path, merged);
    }
    const sorted = edits.map(({ path }) => path).sort();
    const groupOf = (path: string): string => sorted.find((other) => groups.get(path)?.has(other)) ?? path;
    return edits.map((edit) => ({ ...edit, group: groupOf(edit.path) }));
  }
}
