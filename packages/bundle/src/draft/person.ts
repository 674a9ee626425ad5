import { editBytes, eolOf, readText, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/redact";
import { type Fields, instant, listOf, patchFrontmatter, readFrontmatter } from "@librarian/okf";
import { diffArrays } from "diff";
import { stampGenerated } from "../changes/stamp.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { type Committed, type Concept, ConflictError } from "../types.ts";

/** A person's act on the version of a concept that they have seen. */
export interface Act {
  path: string;
  /** The `hash` of that version. */
  hash: string;
  /** `human:<id>`. */
  actor: string;
}

/**
 * Saves the whole text of a concept as a person edited it. An editor knows nothing of encodings and line ends, so each
 * line that they left alone keeps its bytes. `generated` names them, and secrets in what they typed are redacted.
 */
export async function editConcept(
  kb: KnowledgeBase,
  { text, summary, ...act }: Act & { text: string; summary?: string },
): Promise<Committed> {
  const concept = seenVersion(kb, act);
  const [old, now] = [readFrontmatter(concept.text), readFrontmatter(text)];
  if (withEol(text) === withEol(concept.text)) throw new UserError("Nothing was changed, so there is nothing to save.");
  if (now.error && !old.error) {
    throw new UserError(`The frontmatter cannot be read (line ${now.error.line}: ${now.error.message}). Correct it.`);
  }
  const warnings = new Set<string>();
  const withoutSecrets = (typed: string): string => {
    const safe = redact(typed).text;
    if (safe !== typed) warnings.add("Something that looked like a secret was redacted.");
    return safe;
  };
  const after = editBytes(concept.bytes, (stored) => {
    const edited = withTypedLines(stored, readText(concept.bytes), text.toWellFormed(), withoutSecrets);
    const stampable = !now.error && Bun.deepEquals(old.fields.generated, now.fields.generated);
    return stampable ? stampGenerated(edited, act.actor, kb.now()) : edited;
  });
  const said = withoutSecrets(summary?.trim() ?? "");
  const change = await kb.commit({
    actor: act.actor,
    summary: said || `Edited ${concept.title}`,
    edits: [{ path: concept.path, before: concept.bytes, after, summary: said || `Edited by ${act.actor}` }],
  });
  return { ...change, warnings: [...warnings, ...change.warnings] };
}

/** Records that a person has reviewed a concept. This review replaces their earlier one; other people's stay. */
export async function verifyConcept(kb: KnowledgeBase, act: Act): Promise<Committed> {
  const concept = seenVersion(kb, act);
  const others = listOf(concept.frontmatter.verified).filter((review) => (review as Fields | null)?.by !== act.actor);
  // An edit just after a review is stamped a second ahead of the clock. A review of that edit must not be older.
  const ahead = Date.parse(concept.changedAt ?? "") - kb.now().getTime();
  const at = concept.changedAt && ahead > 0 && ahead <= 2000 ? concept.changedAt : instant(kb.now());
  const verified = [...others, { by: act.actor, at }];
  const after = editBytes(concept.bytes, (text) => patchFrontmatter(text, { verified }));
  const change = await kb.commit({
    actor: act.actor,
    summary: `Verified ${concept.title}`,
    edits: [{ path: concept.path, before: concept.bytes, after, summary: `Verified by ${act.actor}` }],
  });
  if ((concept.changedAt ?? "") <= at) return change;
  const warning = `The review does not count yet: the concept says that it changed later, at ${concept.changedAt}.`;
  return { ...change, warnings: [warning, ...change.warnings] };
}

function seenVersion(kb: KnowledgeBase, { path, hash }: Act): Concept {
  const concept = kb.read(path);
  if (concept?.hash !== hash) throw new ConflictError([concept?.path ?? path]);
  return concept;
}

/** `stored` with the lines that differ between `shown`, which is how it reads, and `edited`. */
function withTypedLines(stored: string, shown: string, edited: string, clean: (typed: string) => string): string {
  const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

  const changes = diffArrays(linesOf(withEol(shown)), linesOf(withEol(edited)), { timeout: 2000 });
  if (!changes) return withEol(clean(edited), eolOf(stored));
  const lines = linesOf(stored);
  let at = 0;
  const parts = changes.map(({ added, removed, value }) => {
    // A new line ends as the one that it replaces or follows does.
    if (added) return withEol(clean(value.join("")), /\r\n|\r|\n/.exec(lines[at - 1] ?? "")?.[0] ?? eolOf(stored));
    at += value.length;
    return removed ? "" : lines.slice(at - value.length, at).join("");
  });
  return parts.join("");
}
