// The one gate for text on its way to a model: tool results, prompts, `instructions` and hooks.
import { findSecrets, replaceSecrets } from "./secrets/find.ts";

/** Finds masks. One without a tag comes from the search index, and stands for no secret in particular. */
export const MASK = /\[MASKED(?:-[\da-f]{6})?\]/g;

/** The mask of each secret that this process has met. A mask is random, so it tells nothing about its secret. */
const masks = new Map<string, string>();

/**
 * The text with a mask such as `[MASKED-3fa9c1]` in place of each secret. Call it before cutting a text, since half of
 * a secret, or one without its name, is not recognised. Calling it again changes nothing.
 */
export function forModel(text: string): string {
  return replaceSecrets(text, findSecrets(text), maskOf);
}

/** A copy of plain data in which every string has passed `forModel`, with its key as its name. */
export function dataForModel<Data>(data: Data): Data {
  const json = JSON.stringify(data, (key, value) => (typeof value === "string" ? maskField(key, value) : value));
  return json === undefined ? data : JSON.parse(json);
}

function maskField(key: string, value: string): string {
  const isSecret = value.length <= 4000 && findSecrets(`${key}: "${value}"`).some((secret) => secret.value === value);
  return isSecret ? maskOf(value) : forModel(value);
}

/** Like `forModel`, for text that is stored for other processes, to which this one's masks would mean nothing. */
export function forIndex(text: string): string {
  return replaceSecrets(text, findSecrets(text), () => "[MASKED]");
}

/** The mask that `forModel` shows for a secret. */
export function maskOf(secret: string): string {
  const mask = masks.get(secret) ?? `[MASKED-${crypto.randomUUID().slice(0, 6)}]`;
  masks.set(secret, mask);
  return mask;
}
