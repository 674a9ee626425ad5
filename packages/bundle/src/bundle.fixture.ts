import { readFileSync } from "node:fs";
import { scratch } from "../../../test/support/scratch.ts";
import { Draft } from "./draft/draft.ts";
import { KnowledgeBase } from "./knowledge-base.ts";

/** The text of a concept. */
export const note = (body, fields = "") => `---\ntype: Fact\n${fields && `${fields}\n`}---\n\n${body}\n`;

/** A KnowledgeBase on a scratch bundle (or on `options.root`), for `await using`. */
export function open(files = {}, options = {}) {
  const kb = new KnowledgeBase({ root: scratch(files), ...options });
  return Object.assign(kb, { [Symbol.asyncDispose]: () => kb.close() });
}

export const textAt = (kb, path) => readFileSync(kb.root + path, "utf8");

/** A change that sets each path to a text, or deletes it (null), from the bundle as it is now. */
export function changeOf(kb, files, summary = "A change") {
  const edit = ([path, text]) => ({ path, before: kb.readFile(path), after: text === null ? null : Buffer.from(text) });
  return { actor: "test/1", summary, edits: Object.entries(files).map(edit) };
}

export const put = (kb, files, summary = "A change") => kb.commit(changeOf(kb, files, summary));

export const found = async (kb, text, more = {}) =>
  (await kb.search({ text, limit: 10, ...more })).hits.map(({ path }) => path);

/** A worker's draft that has read `paths`. */
export function draftOf(kb, ...paths) {
  const draft = new Draft(kb, { access: "write" });
  for (const path of paths) draft.markRead(draft.peek(path), "whole");
  return draft;
}

export const commitDraft = async (kb, draft) => kb.commit(await draft.close("test/1", "A change"), { merge: true });
