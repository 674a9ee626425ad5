import { UserError } from "@librarian/base/errors";
import { outline } from "@librarian/okf";
import type { Concept } from "../types.ts";

const CONTRACT_KEYS = ["runtime", "parameters", "computation", "executor", "attester"];

/** Refuses to write, change or remove what an Attested Computation runs, which OKF reserves for people. */
export function checkComputation(before: Concept | null, after: Concept | null): void {
  if (Bun.deepEquals(computationOf(before), computationOf(after))) return;
  throw new UserError(
    `${(before ?? after)?.path} is an Attested Computation, and OKF lets no agent write or change what it runs. ` +
      "Ask a person to edit it, or to approve a proposal in the web UI.",
  );
}

/** The fields that say how it runs, and its Computation sections. With neither that field nor one of these, its body. */
function computationOf(concept: Concept | null): unknown[] | undefined {
  if (!concept?.types.some((type) => type.toLowerCase() === "attested computation")) return undefined;
  const { frontmatter, body } = concept;
  const headings = outline(body).headings.filter(({ text }) => text.toLowerCase() === "computation");
  const code = headings.map(({ contentStart, end }) => body.slice(contentStart, end).trim());
  if (code.length === 0 && !frontmatter.computation) code.push(body.trim());
  return [...CONTRACT_KEYS.map((key) => frontmatter[key]), ...code];
}
