/** The harnesses that can run a worker. */
export type Backend = "hermes" | "omp";

/** A process environment. */
export type Env = Record<string, string | undefined>;

/** A command line. */
export interface Command {
  command: string;
  args: string[];
}

/** The settings that find a harness and its profiles, under their public names. See docs/harnesses.md. */
export interface HarnessSettings {
  HERMES_COMMAND?: string;
  HERMES_HOME?: string;
  HERMES_PROFILE_HOME?: string;
  HERMES_PYTHON?: string;
  HERMES_MODEL?: string;
  HERMES_PROVIDER?: string;
  OMP_COMMAND?: string;
  OMP_HOME?: string;
  OMP_AGENT_DIR?: string;
  OMP_PROFILE_AGENT_DIR?: string;
  OMP_PROFILE?: string;
  OMP_MODEL?: string;
  OMP_PROVIDER?: string;
}

/** Where to look: the settings, and the parent's environment for `HOME` and `PATH`. */
export interface Host extends HarnessSettings {
  env: Env;
}

export interface HarnessOptions extends Host {
  backend: Backend;
  /** The `librarian-okf` stdio relay, which connects to the socket named in `LIBRARIAN_RUN`. */
  relay: Command;
  /** These two beat the backend's own `*_MODEL` and `*_PROVIDER`. */
  model?: string;
  provider?: string;
}

/** The model that a worker would use. A part that is left to the harness is the empty string. */
export interface Identity {
  model: string;
  provider: string;
}

export interface Harness {
  backend: Backend;
  /** Follows the profiles on disk, and costs a few `stat` calls while they stay the same. Never throws. */
  identity(): Identity;
  /** Launches a worker, and resolves once its tools are known to be exactly `tools`. */
  start(options: StartOptions): Promise<Worker>;
}

export interface StartOptions {
  /** The Unix socket on which the parent serves this run's tools. It may be connected to more than once. */
  socket: string;
  /** The tools served there, by their own names (`read_concept`). */
  tools: string[];
  /** Cancels the launch. It has no effect once `start` has resolved. */
  signal?: AbortSignal;
}

/** A started harness process. It may wait for any length of time, and takes one prompt. */
export interface Worker {
  /** Runs the turn. Any failure is a `HarnessError`. Call `close` afterwards, whatever the outcome. */
  prompt(text: string, options?: PromptOptions): Promise<Turn>;
  /** Ends the process and removes its folder. Never rejects, and may be called again. */
  close(): Promise<void>;
  /** Resolves when the process has ended, for any reason. */
  exited: Promise<void>;
}

export interface PromptOptions {
  signal?: AbortSignal;
  /** Counted from the prompt. Ten minutes unless given. */
  timeoutMs?: number;
  onEvent?: (event: WorkerEvent) => void;
}

/** Text deltas include commentary between tool calls: the answer is `Turn.text`. Tools go by their own names. */
export type WorkerEvent =
  | { type: "text"; delta: string }
  | { type: "tool-start"; id: string; name: string }
  | { type: "tool-end"; id: string; name: string };

/** A turn that ended well. */
export interface Turn {
  /** The final answer, never empty. */
  text: string;
  /** How many tools the model called. */
  toolCalls: number;
  usage?: Usage;
  sessionId?: string;
}

/** The harness's own count, summed over the turn's model requests. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
  requests?: number;
  /** In US dollars, where the harness knows the model's price. */
  cost?: number;
}

/** One file of the worker profile, as it should be. */
export interface ProfileFile {
  path: string;
  content: string;
  mode: number;
  /** The settings, by name, in which the file on disk fails to isolate the worker. Being out of date is no breach. */
  breaches: string[];
}

export type Failure =
  | "not-installed"
  | "profile"
  | "no-model"
  | "tools"
  | "auth"
  | "model"
  | "no-answer"
  | "timeout"
  | "cancelled"
  | "crashed";

/** A worker could not start or finish. The message names the cause and the remedy, and can be shown as it is. */
export class HarnessError extends Error {
  constructor(
    readonly failure: Failure,
    message: string,
  ) {
    super(message);
  }
}
