import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import type { KnowledgeBase } from "@librarian/bundle";
import { conceptAt } from "../query/citations.ts";

const OPENING_CHARS = 300;
const TITLE_CHARS = 80;
const MOST_NEAR = 3;

interface Named {
  path: string;
  title: string;
}

interface ShownOrphan extends Named {
  project?: string;
  text: string;
  /** The concepts most like it, among its own project's and the global ones. */
  near: Named[];
}

/** Orphans as a prompt holds them, with enough for a worker to link each or leave it, without another request. */
export async function orphansForPrompt(kb: KnowledgeBase, paths: string[]): Promise<ShownOrphan[]> {
  const orphans = paths.flatMap((path) => conceptAt(kb, path) ?? []);
  return Promise.all(
    orphans.map(async (orphan) => {
      const { path, title, project, body } = orphan;
      const text = clip(forModel(body.trim()), OPENING_CHARS);
      const scope = { project, onlyProject: true, notType: ["Inbox Note"] };
      const { hits } = await kb.search({ text: `${title}\n${text}`, limit: MOST_NEAR + 1, ...scope });
      const near = hits.filter((hit) => hit.path !== path).slice(0, MOST_NEAR);
      return { ...named(orphan), project, text, near: near.map(named) };
    }),
  );
}

function named({ path, title }: Named): Named {
  return { path, title: clip(forModel(title), TITLE_CHARS) };
}
