import { redact } from "@librarian/base/redact";
import { clip, oneLine } from "@librarian/base/text";
import { STEP_LIMIT } from "./adapter.ts";
import { HarnessError } from "./types.ts";

/** A harness's name, and how its user logs the worker profile in or chooses its model, as the rest of a sentence. */
export interface Remedies {
  name: string;
  login: string;
}

const EXCERPT_CHARS = 500;
const REFUSED =
  /\b(?:HTTP|status|code)\W{0,3}40[13]\b|^40[13]\b|unauthori[sz]ed|authentication|\bapi[ _-]key|not logged in|credentials/i;
const NO_MODEL =
  /no (?:inference |LLM )?provider (?:is )?configured|no models? (?:available|selected)|model .* not found|unknown provider/i;

/** Somebody else's words, without secrets and short enough for a message of ours. */
export function excerpt(text: string, keep: "start" | "end" = "start"): string {
  const line = oneLine(redact(Bun.stripANSI(text)).text);
  return keep === "end" && line.length > EXCERPT_CHARS ? `…${line.slice(-EXCERPT_CHARS)}` : clip(line, EXCERPT_CHARS);
}

/** Whether a harness's words say that it has no model to call. */
export function lacksModel(reason: string): boolean {
  return NO_MODEL.test(reason);
}

/** The harness could not get an answer from its model, for the reason that it gave. */
export function modelFailure({ name, login }: Remedies, reason: string, status?: number): HarnessError {
  const said = `It said: ${excerpt(reason)}`;
  if (!status && lacksModel(reason)) {
    return new HarnessError("no-model", `The ${name} worker has no model. To choose one, ${login}. ${said}`);
  }
  if (status ? status === 401 || status === 403 : REFUSED.test(reason)) {
    return new HarnessError("auth", `The ${name} worker is not logged in to its model. To log in, ${login}. ${said}`);
  }
  return new HarnessError(
    "model",
    `The ${name} worker's model failed. Try again later, or to choose another, ${login}. ${said}`,
  );
}

/** The turn ended as if all were well, but without a whole answer. */
export function noAnswer({ name, login }: Remedies, why: string): HarnessError {
  return new HarnessError(
    "no-answer",
    `The ${name} worker gave no answer: ${why}. Ask for less at once, or to choose another model, ${login}.`,
  );
}

export function outOfSteps(remedies: Remedies): HarnessError {
  return noAnswer(remedies, `it used all of its ${STEP_LIMIT} steps`);
}
