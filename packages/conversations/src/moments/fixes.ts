// Finds a command that failed and what then made it work. Of a command's output only error codes are kept, so that
// nothing which a tool or a page says can become a lesson.

/** A fix is looked for within this many commands of its failure. */
const RECENT = 6;
const MAX_CODES = 3;
/** Commands that only look around. Their failures teach nothing. */
const LOOKS =
  /^(?:ls|cat|head|tail|grep|rg|find|fd|sed|awk|wc|which|test|\[|echo|pwd|stat|diff|tree|cd|git (?:status|diff|log|show|grep))(?: |$)/;
/** Commands that change the surroundings, after which the same command may work. */
const PREPARES = /\b(?:install|export|source|migrate|generate|up|start|login|chmod|clean|use|sync|rebuild)\b/;
const ERROR_CODE =
  /\b(?:ERR_[A-Z_]{2,36}|E(?!RROR)[A-Z]{4,12}|[A-Z]{1,3}\d{3,5}|[A-Z][A-Za-z]{2,30}(?:Error|Exception))\b/g;

/** A command that has ended. */
export interface Ran {
  command: string;
  /** The error codes in its output. Absent when it worked. */
  errors?: string[];
}

export function errorCodesIn(output: string): string[] {
  return [...new Set(output.match(ERROR_CODE))].slice(0, MAX_CODES);
}

/** Takes the next command of a conversation. Returns the commands to remember, and an account of a fix if it is one. */
export function afterCommand(recent: Ran[], ran: Ran): { recent: Ran[]; fix?: string } {
  const command = ran.command.replace(/^cd \S+ && /, "").replace(/ 2>&1| \| (?:head|tail)\b.*$/g, "");
  if (LOOKS.test(command)) return { recent };
  const isAttempt = (earlier: Ran): boolean => earlier.errors !== undefined && isSameJob(earlier.command, command);
  const at = ran.errors ? -1 : recent.findLastIndex(isAttempt);
  const failure = recent[at];
  if (!failure) return { recent: [...recent, { ...ran, command }].slice(-RECENT) };

  const rest = recent.filter((earlier) => !isAttempt(earlier));
  const steps = recent.slice(at + 1).filter((step) => !step.errors && PREPARES.test(step.command));
  if (steps.length === 0 && !isRunDifferently(failure.command, command)) return { recent: rest };
  const codes = failure.errors?.length ? ` (${failure.errors.join(", ")})` : "";
  const lines = [`Failed${codes}: ${failure.command}`, ...steps.map((step) => `Then: ${step.command}`)];
  return { recent: rest, fix: [...lines, `Worked: ${command}`].join("\n") };
}

function isSameJob(a: string, b: string): boolean {
  const [first, second] = [new Set(a.split(" ")), new Set(b.split(" "))];
  return first.intersection(second).size > 0.5 * Math.min(first.size, second.size) || tail(a) === tail(b);
}

/** A command without its program, or the program if that is all. */
function tail(command: string): string {
  return command.slice(command.indexOf(" ") + 1);
}

/** Whether the program, a flag or a variable differs. Other arguments only say what it is run on. */
function isRunDifferently(a: string, b: string): boolean {
  const manner = (command: string): string =>
    command
      .split(" ")
      .filter((word, at) => at === 0 || /^(?:-(?![tkvqx]+$)|[A-Z_]+=)/.test(word))
      .join(" ");
  return manner(a) !== manner(b);
}
