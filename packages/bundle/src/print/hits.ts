import { clip } from "@librarian/base/text";
import { chooseEvidence, type Hit } from "@librarian/search";
import type { ConceptHit } from "../types.ts";
import { trustLabels } from "./concepts.ts";

/** The characters for each hit that was asked for, which makes about 3,500 for the usual eight. */
export const CHARS_PER_HIT = 430;
/** Each hit keeps this much room for text, however long the paths and titles are. */
const MIN_TEXT_CHARS = 100;

/** Numbered hits for a model to read, with the lines that best answer the query, in about `budget` characters. */
export function printHits(hits: ConceptHit[], query: string, budget: number): string {
  const heads = hits.map((hit, at) => {
    const heading = hit.heading && hit.heading !== hit.title ? ` > ${clip(hit.heading, 120)}` : "";
    return `${at + 1}. ${hit.path}\n   ${clip(hit.title, 120)}${heading} (${trustLabels(hit, hit.stale)})`;
  });
  const room = Math.max(budget - heads.join("\n").length, hits.length * MIN_TEXT_CHARS);
  const found = hits.map((hit) => ({ ...hit, context: passagesOf(hit) }));
  const evidence = chooseEvidence(query, found, room);
  return heads.map((head, at) => [head, ...(evidence[at] ?? [])].join("\n   ")).join("\n");
}

/** A hit's passages, or its description when it has no text. */
function passagesOf({ context, description, type }: ConceptHit): Hit["context"] {
  if (!context.some(({ text }) => text.trim())) return [{ heading: "", text: description, offset: 0, share: 1 }];
  if (type !== "Book Text") return context;
  // The fences around a book's page do not mark code.
  return context.map((passage) => ({ ...passage, text: passage.text.replace(/^`{3,}$/gm, "") }));
}
