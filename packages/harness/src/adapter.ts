import type { Child, Launch } from "./child.ts";
import type { Identity, ProfileFile, Turn, WorkerEvent } from "./types.ts";

/** The most model requests in one turn. */
export const STEP_LIMIT = 60;

/** What differs between harnesses. `harness.ts` does the rest. */
export interface Adapter {
  /** How the user logs the worker profile in or chooses its model, as the rest of a sentence. */
  login(): string;
  /** Why a worker would have no login, if the files on disk show that. */
  missingLogin?(): string | undefined;
  /** Deletes the conversations that earlier workers left outside their own folders. Call it only if `plan` succeeds. */
  eraseConversations?(): void;
  /** Reads the user's settings, and says what a worker needs. Writes nothing. */
  plan(): WorkerPlan;
  /** The files that `plan` reads the model from. Its identity is cached until one of them changes. */
  modelFiles(): string[];
  /** Starts the harness with `spawn`, and resolves once its tools are exactly `tools`. */
  open(start: OpenOptions): Promise<Session>;
}

export interface WorkerPlan {
  /** The worker profile as it should be. Empty for a backend without a profile. */
  files: ProfileFile[];
  identity: Identity;
}

export interface OpenOptions extends Pick<SessionContext, "title" | "toolPrefix"> {
  identity: Identity;
  socket: string;
  tools: string[];
  signal: AbortSignal;
  /** The harness's relay connects to `socket`, unless `relaySocket` is given. */
  spawn(launch: Launch, relaySocket?: string): Child;
}

/** A harness process that is ready for its prompt. */
export interface Session {
  child: Child;
  /** Resolves with the model's answer. It must settle soon after `interrupt`. */
  turn(text: string, emit: (event: WorkerEvent) => void, signal: AbortSignal): Promise<string>;
  /** What the turn has done and cost so far. */
  totals(): Omit<Turn, "text">;
  /** Asks the harness to drop its work, without waiting. */
  interrupt(): void;
}

/** The tools that a session must have, and what its error messages need to say. */
export interface SessionContext {
  /** The harness's name in messages. */
  title: string;
  /** The result of `Adapter.login`. */
  login: string;
  /** The folder of the settings that the worker runs with. */
  profile: string;
  toolPrefix: string;
  /** The private server's tools, without the prefix. */
  tools: string[];
}
