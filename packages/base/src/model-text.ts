// The one gate for text on its way to a model: tool results, prompts, `instructions` and hooks.
import { replaceSecrets } from "./redact.ts";

/** The mask of each secret that this process has met. A mask is random, so it tells nothing about its secret. */
const masks = new Map<string, string>();

/**
 * The text with a mask such as `[MASKED-3fa9c1]` in place of each secret. Call it before cutting a text, since half of
 * a secret, or one without its name, is not recognised. Calling it again changes nothing.
 */
export function forModel(text: string): string {
  return replaceSecrets(text, maskOf);
}

/** A copy of plain data in which every string has passed `forModel`. */
export function dataForModel<Data>(data: Data): Data {
  const json = JSON.stringify(data, (_key, value) => (typeof value === "string" ? forModel(value) : value));
  return json === undefined ? data : JSON.parse(json);
}

function maskOf(secret: string): string {
  const mask = masks.get(secret) ?? `[MASKED-${crypto.randomUUID().slice(0, 6)}]`;
  masks.set(secret, mask);
  return mask;
}
