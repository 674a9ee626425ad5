import { randomBytes } from "node:crypto";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { clipBytes, RESULT_BYTES } from "./help/budget.ts";

/** What the second call of a two-step write brings: the token from the preview, and a way to ask the person. */
export interface Confirmation {
  token?: string;
  /** Puts a question to the person, where the client can. If it throws, the token stays valid. */
  ask?(question: string): Promise<boolean>;
}

/** A write that waits for its token. */
export interface Plan {
  /** What would change, for the agent to show. */
  preview: string;
  /** Makes exactly the previewed change and says so. It refuses if the files are no longer as they were. */
  commit(): Promise<string>;
}

interface Pending {
  action: string;
  content: string;
  plan: Plan;
  expiresAt: number;
}

const LIFETIME_MS = 5 * 60_000;
const MAX_PENDING = 100;
const RETRY_HINT = "Nothing was written. Call again without confirm_token for a new preview.";

/** Holds previewed writes until their single-use tokens come back. */
export class ConfirmationGate {
  readonly #pending = new Map<string, Pending>();

  constructor(private readonly now: () => Date) {}

  /**
   * Without a token, returns the preview of the plan that `prepare` makes, and a token. If `prepare` returns text,
   * there is nothing to confirm and that text is returned. With a token, commits the plan that was previewed, provided
   * that the action and content are the same.
   */
  async previewOrCommit(
    action: string,
    content: unknown,
    { token, ask }: Confirmation,
    prepare: () => Promise<Plan | string>,
  ): Promise<string> {
    const fingerprint = sha256(JSON.stringify(content, canonical));
    if (!token?.trim()) return this.#preview(action, fingerprint, await prepare());
    const key = token.trim();
    const pending = this.#pending.get(key);
    const refuse = (why: string): UserError => {
      this.#pending.delete(key);
      return new UserError(`${why} ${RETRY_HINT}`, "conflict");
    };
    const unknown = "That confirm_token is unknown or already used.";
    if (!pending) throw refuse(unknown);
    if (this.now().getTime() >= pending.expiresAt)
      throw refuse("That confirm_token has expired: it lasts five minutes.");
    if (pending.action !== action) throw refuse(`That confirm_token was given for ${pending.action}.`);
    if (pending.content !== fingerprint) throw refuse("The arguments differ from those that were previewed.");
    const agreed = !ask || (await ask(`${clipBytes(pending.plan.preview, 3_000)}\n\nAllow this change?`));
    if (!this.#pending.delete(key)) throw refuse(unknown);
    if (!agreed)
      throw new UserError(
        "The user did not allow the change. Nothing was written. Ask what they want; if they saw no question, the client declined for them, as it may when run unattended.",
      );
    return pending.plan.commit().catch((error: unknown) => {
      const isConflict = error instanceof UserError && error.mistake === "conflict";
      throw isConflict ? refuse("The files have changed since the preview.") : error;
    });
  }

  #preview(action: string, content: string, plan: Plan | string): string {
    if (typeof plan === "string") return plan;
    const token = randomBytes(12).toString("hex");
    this.#pending.set(token, { action, content, plan, expiresAt: this.now().getTime() + LIFETIME_MS });
    for (const oldest of [...this.#pending.keys()].slice(0, -MAX_PENDING)) this.#pending.delete(oldest);
    return (
      `${clipBytes(plan.preview, RESULT_BYTES - 400)}\n\nNothing is written yet. Show this to the user. If they agree, ` +
      `call ${action} again within five minutes with the same arguments and this token.\nconfirm_token: ${token}`
    );
  }
}

/** A JSON replacer under which equal arguments give equal text: it sorts keys and leaves out false flags. */
function canonical(_: string, value: unknown): unknown {
  if (value === false) return undefined;
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
