/** A process environment. */
export type Env = Record<string, string | undefined>;

/** A command line. */
export interface Command {
  command: string;
  args: string[];
}

/** Where to look for a harness: these settings, and the parent's environment for `HOME` and `PATH`. */
export type HostWith<Setting extends string> = { env: Env } & { [Name in Setting]?: string };

/** What a backend's adapter is created with. */
export type AdapterOptions<Setting extends string> = HostWith<Setting> & WorkerOptions;

interface WorkerOptions {
  /** The `librarian-okf` stdio relay, which connects to the socket named in `LIBRARIAN_RUN`. */
  relay: Command;
  /** These two override the backend's own `*_MODEL` and `*_PROVIDER`. */
  model?: string;
  provider?: string;
}

/** The model that a worker would use. A part that is left to the harness is the empty string. */
export interface Identity {
  model: string;
  provider: string;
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
  /**
   * Ends the running turn as a good one: `prompt` resolves with `text` as its answer, and the model is not asked again.
   * Call it from inside a tool, and hold that tool's result back until this resolves, which is when the process has
   * ended. Never rejects.
   */
  finish(text: string): Promise<void>;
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
  /** The model's final answer, which is never empty, or the text given to `Worker.finish`. */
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
  /** The settings in the file on disk that break the worker's isolation. Settings that are only outdated are not listed. */
  breaches: string[];
}

export type Failure =
  | "not-installed"
  | "profile"
  | "no-model"
  | "tools"
  | "auth"
  | "model"
  | "plan-limit"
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

/** The user's subscription allows no more requests until `resetsAt`, which is undefined if the harness did not say. */
export class PlanLimitError extends HarnessError {
  constructor(
    readonly resetsAt: Date | undefined,
    message: string,
  ) {
    super("plan-limit", message);
  }
}
