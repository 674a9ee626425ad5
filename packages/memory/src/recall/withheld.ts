import { type Concept, isConflictPath, isInScope } from "@librarian/bundle/read-only";
import { listOf } from "@librarian/okf";
import type { Listener } from "./types.ts";

/** Why a note is never pushed into this conversation, however well it fits. Undefined when it may be. */
export function whyWithheld(
  concept: Concept,
  { project, client }: Pick<Listener, "project" | "client">,
): string | undefined {
  if (!isInScope(concept, project)) return "it is another project's";
  if (concept.status === "deprecated") return "it is deprecated";
  if (concept.unmerged || isConflictPath(concept.path)) return "it is in conflict";
  if (concept.correction) return "it is a correction that is not yet filed";
  if (listOf(concept.frontmatter.loaded_by).includes(client ?? "")) return `${client} loads its file already`;
  if (concept.problems.some(({ message }) => message.startsWith("The frontmatter cannot be read"))) {
    return "its frontmatter cannot be read, so its project is unknown";
  }
  return undefined;
}
