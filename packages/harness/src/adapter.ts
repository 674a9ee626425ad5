import type { Child, Launch } from "./child.ts";
import type { Remedies } from "./failure.ts";
import type { Identity, ProfileFile, Turn, WorkerEvent } from "./types.ts";

/** The most model requests in one turn. */
export const STEP_LIMIT = 60;

/** What differs between harnesses. `harness.ts` does the rest. */
export interface Adapter {
  /** The harness's name in messages. */
  name: string;
  /** How the user logs the worker profile in or chooses its model, as the rest of a sentence. */
  login(): string;
  profile(): WorkerProfile;
  /** Starts the harness with `spawn`, and resolves once its tools are exactly `tools`. */
  open(start: Opening): Promise<Session>;
}

export interface WorkerProfile {
  files: ProfileFile[];
  identity: Identity;
}

export interface Opening {
  identity: Identity;
  tools: string[];
  signal: AbortSignal;
  spawn(launch: Launch): Child;
}

/** A harness process that is ready for its prompt. */
export interface Session {
  child: Child;
  turn(text: string, emit: (event: WorkerEvent) => void, signal: AbortSignal): Promise<Turn>;
  /** Asks the harness to drop its work, without waiting. */
  leave(): void;
}

/** What a session must know of its worker: the tools to insist on, and the words for its errors. */
export interface Terms extends Remedies {
  /** The worker profile's folder. */
  profile: string;
  tools: string[];
}
