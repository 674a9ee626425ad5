import { scratch } from "../../../../test/support/scratch.ts";
import { KnowledgeBase } from "../knowledge-base.ts";
import { Checkouts } from "./checkouts.ts";

const CONFIG = 'version = 1\nbundle = "memory"\ndocs = ["docs", "versioned_docs"]\n';

/** A checkout of `acme/api` that holds `files` and a `librarian.toml`. */
export function checkoutOf(files = {}) {
  const root = scratch({ "librarian.toml": CONFIG, ...files });
  return { root, project: "acme/api", clone: `${root}/.git` };
}

/** The notes of a checkout of `files` beside a personal bundle, for `await using`. */
export function openBoth(files = {}, personalFiles = {}, home = scratch(), meaning = undefined) {
  const checkout = checkoutOf(files);
  const personal = new KnowledgeBase({ root: scratch(personalFiles), home, meaning });
  const checkouts = new Checkouts(personal, { home, env: {}, meaning });
  const notes = checkouts.notesIn(checkout);
  return {
    root: checkout.root,
    notes,
    personal,
    repo: notes.teamBase(),
    hits: async (text, more = {}) => (await notes.search({ text, limit: 8, ...more })).hits,
    [Symbol.asyncDispose]: () => Promise.all([checkouts.close(), personal.close()]),
  };
}
