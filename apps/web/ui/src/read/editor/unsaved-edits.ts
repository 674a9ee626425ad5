import { useReducer } from "preact/hooks";
import type { Merge } from "../../../../src/routes/api-types.ts";
import { useSession } from "../../kit/index.ts";
import { keepTyped, recallTyped, typedKeys } from "../../kit/state/typed-text.ts";

/** An edit under way. */
export interface UnsavedEdit {
  /** The version that it started from, which is null for a new concept, and that version's text. */
  hash: string | null;
  base: string;
  text: string;
  summary?: string;
  /** A merge with clashes, and by the index of each clash the text that the person has settled on. */
  merge?: Merge & { settled: Record<number, string> };
}

/** The edits of this bundle that are typed and not saved, by path. `set` without an edit drops one. */
export function useUnsavedEdits() {
  // Another bundle may be served at the same address later.
  const start = `edit:${useSession().bundleRoot}:`;
  const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);
  return {
    paths: (): string[] => typedKeys(start).sort(),
    get: (path: string): UnsavedEdit | undefined => JSON.parse(recallTyped(start + path) ?? "null") ?? undefined,
    set(path: string, edit?: UnsavedEdit): void {
      keepTyped(start + path, edit && JSON.stringify(edit));
      redraw(undefined);
    },
  };
}

/** The start of a concept that does not exist yet. */
export function newEdit(fields: { type: string; title: string; project?: string }): UnsavedEdit {
  const isPlain = (value: string): boolean =>
    /^\p{L}[\p{L}\p{N} ./-]*$/u.test(value) && !/^(?:true|false|null|yes|no|on|off)$/i.test(value);
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    value ? [`${name}: ${isPlain(value) ? value : JSON.stringify(value)}\n`] : [],
  );
  return { hash: null, base: "", text: `---\n${lines.join("")}---\n\n` };
}

/** A text as a text area holds it. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
