import { UserError } from "@librarian/base/errors";
import { READ_ONLY } from "@librarian/base/mcp/tool";
import { forModel } from "@librarian/base/model-text";
import { PAGE_CHARS, pageWithHint } from "@librarian/base/paging";
import { clip, plural } from "@librarian/base/text";
import { CHARS_PER_HIT, conceptPage, printHits, trustLabels } from "@librarian/bundle";
import * as z from "zod";
import { privateTool } from "./private-tool.ts";

const offset = z.int().min(0).optional();

const searchKnowledge = privateTool({
  name: "search_knowledge",
  description: "Search concepts by words. An empty query lists the newest.",
  input: {
    query: z.string(),
    type: z.string().optional(),
    tags: z.array(z.string()).optional(),
    folder: z.string().optional(),
  },
  annotations: READ_ONLY,
  async run({ query, ...selection }, { draft, step }) {
    step.summary = query;
    const hits = await draft.search({ text: query.slice(0, 10_000), ...selection, limit: 12 });
    step.paths = hits.map(({ path }) => path);
    return (
      printHits(hits, query, 12 * CHARS_PER_HIT) ||
      "Nothing matches. Try other words or fewer filters, or list_directory."
    );
  },
});

const readConcept = privateTool({
  name: "read_concept",
  description: "Read a concept, or one section.",
  input: { path: z.string(), heading: z.string().optional(), offset },
  annotations: READ_ONLY,
  async run({ path, heading, offset = 0 }, { draft, step, readTo }) {
    step.summary = path;
    const concept = draft.peek(path);
    if (!concept) throw new UserError(`There is no concept ${path}. Find it with search_knowledge.`, "not-found");
    const excerpt = conceptPage(concept, { heading, offset });
    const read = readTo.get(concept.path) ?? 0;
    const continues = !heading && offset <= read;
    if (continues) readTo.set(concept.path, Math.max(read, excerpt.next ?? excerpt.total));
    draft.markRead(concept, continues && excerpt.next === undefined ? "whole" : "part");
    step.paths = [concept.path];
    const links = await draft.kb.links(concept.path);
    const linkedFrom = [...new Set(links.map(({ from }) => from))].filter((from) => from !== concept.path);
    const backlinks = linkedFrom.length > 0 ? `\nLinked from: ${clip(linkedFrom.join(", "), 600)}` : "";
    return `${concept.path} (${trustLabels(concept, draft.staleness(concept))})${backlinks}\n\n${excerpt.printed}`;
  },
});

const listDirectory = privateTool({
  name: "list_directory",
  description: "List concepts.",
  input: { folder: z.string().optional(), offset },
  annotations: READ_ONLY,
  async run({ folder = "/", offset = 0 }, { draft, step }) {
    step.summary = folder;
    const paths = await draft.list(folder);
    const folders = Map.groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/") + 1));
    const counts = [...folders].map(([name, concepts]) => `${name} ${concepts.length}`);
    const byFolder = counts.length > 0 ? `, by folder: ${clip(counts.join(", "), 1500)}` : "";
    let listing = `${plural(paths.length, "concept")}${byFolder}\n`;
    let next = offset;
    await draft.kb.withIndex((index) => {
      for (; next < paths.length && listing.length < PAGE_CHARS; next++) {
        const path = paths[next] as string;
        const { type = "", title = "", description = "" } = index.entry(path) ?? draft.peek(path) ?? {};
        listing += `\n${path} [${clip(type, 40)}] ${clip(forModel(description ? `${title}: ${description}` : title), 160)}`;
        draft.seen.add(path);
      }
    });
    return next < paths.length ? `${listing}\n[Continue with offset ${next}, or name a folder.]` : listing;
  },
});

const lintKnowledge = privateTool({
  name: "lint_knowledge",
  description: "List broken links, orphans and frontmatter problems.",
  input: { offset },
  annotations: READ_ONLY,
  async run({ offset }, { draft }) {
    const { brokenLinks, orphans, problems } = await draft.lint();
    const findings = [
      ...brokenLinks.map(({ from, target }) => `Broken link in ${from}: ${target}`),
      ...orphans.map((path) => `Orphan: ${path}`),
      ...problems.map(({ path, line, message }) => `${path}:${line}: ${message}`),
    ];
    return findings.length > 0 ? pageWithHint(findings.join("\n"), offset) : "No problems.";
  },
});

export const READ_TOOLS = [searchKnowledge, readConcept, listDirectory, lintKnowledge];
