import { readText } from "@librarian/base/encoding";
import type { KnowledgeBase } from "@librarian/bundle";
import { readFrontmatter } from "@librarian/okf";
import type { Stored, Tool, ToolList } from "../types.ts";
import { readTools } from "./tools-file.ts";

/** How the summary of a refresh's change starts. */
export const INDEXED = "Index the tools of";

/**
 * The list's tools, with the words that a person has added to an argument's line moved into the tool's remarks, which
 * no refresh rewrites. They are told from the server's by what the last refresh wrote or, without history, by `incoming`.
 */
export function withAddedWords(kb: KnowledgeBase, list: Stored<ToolList>, incoming: ToolList): Tool[] {
  if (list.source !== "probed") return list.tools;
  const written = lastWritten(kb, list.path);
  return list.tools.map((tool) => {
    const describedIn = (other: ToolList | undefined, argument: string) =>
      other?.tools.find(({ name }) => name === tool.name)?.arguments.find(({ name }) => name === argument)?.description;
    const added = tool.arguments.flatMap(({ name, description }) => {
      const [before, now] = [describedIn(written, name), describedIn(incoming, name)];
      if (description === now) return [];
      const servers = before ?? (now !== undefined && description.includes(now) ? now : description);
      const words = description.replace(servers, "").trim();
      return words ? [`On \`${name}\`: ${words}`] : [];
    });
    return { ...tool, remarks: [tool.remarks, ...added].filter(Boolean).join("\n\n") || undefined };
  });
}

/** The list as the last refresh wrote it. */
function lastWritten(kb: KnowledgeBase, path: string): ToolList | undefined {
  const header = kb.history({ path, limit: 50 }).find(({ summary }) => summary.startsWith(INDEXED));
  const bytes = header && kb.change(header.id).edits.find((edit) => edit.path === path)?.after;
  if (!bytes) return undefined;
  const text = readText(bytes);
  const { fields, block } = readFrontmatter(text);
  return readTools(fields, text.slice(block?.bodyStart));
}
