import type { Concept } from "../types.ts";

/** A concept whose words have passed `mask`, which is `forModel` or `forIndex`. It is for reading, never for writing. */
export function maskedConcept(concept: Concept, mask: (text: string) => string): Concept {
  const head = mask(concept.text.slice(0, concept.bodyStart));
  const body = mask(concept.text.slice(concept.bodyStart));
  return {
    ...concept,
    title: mask(concept.title),
    description: mask(concept.description),
    aliases: concept.aliases.map(mask),
    tags: concept.tags.map(mask),
    text: head + body,
    body,
    bodyStart: head.length,
  };
}
