import { readFileSync } from "node:fs";
import { KnowledgeBase } from "@librarian/bundle";

export interface Audit {
  /** Acknowledged writes that are not on disk. */
  lost: string[];
  /** Where files, lists, indexes, log, history and search disagree. */
  inconsistencies: string[];
  stored: number;
}

/** Opens the bundle as the next process would, and holds every record of a write against the files. */
export async function audit(root: string, acknowledged: string[]): Promise<Audit> {
  const kb = new KnowledgeBase({ root });
  const indexed = await kb.find({ type: "Fact" });
  const { problems, conflicts } = await kb.inventory();
  const idsIn = (glob: string, pattern: RegExp): string[] =>
    [...new Bun.Glob(glob).scanSync(root)].flatMap((file) =>
      [...readFileSync(`${root}/${file}`, "utf8").matchAll(pattern)].map(([, id]) => id ?? ""),
    );
  const stored = new Set(idsIn("facts/*/w*.md", /^---\ntype: Fact\n---\n\n(\w+)\n$/g));
  const records = {
    "the shared lists": idsIn("lists/[0-9].md", /^- (.*)$/gm),
    "index.md": idsIn("facts/*/index.md", /^\* \[(\w+)\]/gm),
    "log.md": idsIn("log.md", /: wrote (\w+)$/gm),
    history: kb.history({ limit: Number.POSITIVE_INFINITY }).map(({ summary }) => summary.replace("wrote ", "")),
    "the index": indexed.map(({ title }) => title),
  };
  const inconsistencies = [...problems.map(({ path, message }) => `${path}: ${message}`), ...conflicts];
  for (const [record, ids] of Object.entries(records)) {
    const odd = new Set(ids).symmetricDifference(stored);
    if (odd.size > 0 || ids.length !== stored.size)
      inconsistencies.push(`${record} and the files differ in ${[...odd]}`);
  }
  // The newest writes are those that a kill can have caught. Each is in one concept and one list.
  for (const id of records.history.slice(0, 10)) {
    const { hits } = await kb.search({ text: id, limit: 50 });
    if (hits.filter(({ passage }) => passage.includes(`${id}\n`) || passage.endsWith(id)).length !== 2) {
      inconsistencies.push(`search does not find ${id} in its concept and its list`);
    }
  }
  await kb.close();
  return { lost: acknowledged.filter((id) => !stored.has(id)), inconsistencies, stored: stored.size };
}
