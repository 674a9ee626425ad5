import { type SessionContext, STEP_LIMIT } from "./adapter.ts";
import { excerpt } from "./excerpt.ts";
import { HarnessError, PlanLimitError } from "./types.ts";

const REFUSED =
  /\b(?:HTTP|status|code)\W{0,3}40[13]\b|^40[13]\b|unauthori[sz]ed|authentication|\bapi[ _-]key|not logged in|credentials/i;
const NO_MODEL =
  /no (?:inference |LLM )?provider (?:is )?configured|no models? (?:available|selected)|model .* not found|unknown provider/i;

/** Whether a harness's words say that it has no model to call. */
export function lacksModel(reason: string): boolean {
  return NO_MODEL.test(reason);
}

/** The harness could not get an answer from its model, for the reason that it gave. */
export function modelFailure({ title, login }: SessionContext, reason: string, status?: number): HarnessError {
  const said = `It said: ${excerpt(reason)}`;
  if (!status && lacksModel(reason)) {
    return new HarnessError("no-model", `The ${title} worker has no model. To choose one, ${login}. ${said}`);
  }
  if (status ? status === 401 || status === 403 : REFUSED.test(reason)) {
    return new HarnessError("auth", `The ${title} worker is not logged in to its model. To log in, ${login}. ${said}`);
  }
  return new HarnessError(
    "model",
    `The ${title} worker's model failed. Try again later, or to choose another, ${login}. ${said}`,
  );
}

/** The subscription's limit is reached. `resetsAt` is in seconds since the epoch. */
export function planLimit({ title }: SessionContext, resetsAt: number | undefined): PlanLimitError {
  const time = resetsAt ? new Date(resetsAt * 1000) : undefined;
  const when = time ? `at ${time.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })}` : "later";
  return new PlanLimitError(
    time,
    `Your ${title} plan has reached its limit, which resets ${when}. Wait, or choose another harness with \`librarian setup\`.`,
  );
}

/** The harness reported no error, but the turn produced no complete answer. */
export function noAnswer({ title, login }: SessionContext, why: string): HarnessError {
  return new HarnessError(
    "no-answer",
    `The ${title} worker gave no answer: ${why}. Ask for less at once, or to choose another model, ${login}.`,
  );
}

export function outOfSteps(context: SessionContext): HarnessError {
  return noAnswer(context, `it used all of its ${STEP_LIMIT} steps`);
}
