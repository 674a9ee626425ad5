/**
 * What a client's hook sends and takes back. It is Claude Code's format, which Codex shares, and to which the plugins
 * for Hermes and OMP translate.
 */
import { resolve } from "node:path";

export const HOOK_CLIENTS = ["claude-code", "codex", "hermes", "omp"] as const;
export type HookClient = (typeof HOOK_CLIENTS)[number];

/** What has happened in a conversation. */
export type Moment =
  /** `source` is `startup`, `resume`, `clear` or `compact`. */
  | { kind: "start"; source: string }
  | { kind: "prompt"; prompt: string }
  | { kind: "failure"; tool: string; server?: string; error: string }
  /** Files are about to be edited. Their paths are absolute. */
  | { kind: "edit"; files: string[] };

export interface HookEvent {
  /** The client's name for the event, which the answer must repeat. */
  name: string;
  /** Tells conversations apart. A sub-agent has its own. Undefined when the client sent no id. */
  conversation?: string;
  /** The client's own id for the conversation, as its transcript has it. */
  session?: string;
  cwd: string;
  moment: Moment;
}

type Fields = Record<string, unknown>;

const EDITING_TOOL = /^(?:edit|multiedit|write|notebookedit|apply_patch|patch|write_file)$/i;
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;
/** A line as programs print it when they fail. Source code that only mentions errors seldom looks like this. */
const ERROR_LINE =
  /^\W{0,8}(?:[\w.]*(?:error|exception)(?:\[\w+\]| [A-Z]+\d+)?:|fatal\b|panic:|traceback \(|npm (?:err!|error)|fail(?:ed)?\b)|: (?:fatal )?error\b|\bERR_[A-Z_]+|command not found|permission denied|no such file or directory|connection refused/im;
/** A program says why it failed in this many characters at the end of its output. */
const OUTPUT_TAIL_CHARS = 2000;

/** Reads an event. Undefined for anything that is no event, or none that Librarian answers. */
export function readHookEvent(json: string, defaultCwd: string): HookEvent | undefined {
  const event = parseObject(json);
  const name = textOf(event.hook_event_name);
  const cwd = resolve(defaultCwd, textOf(event.cwd));
  const moment = momentOf(name, event, cwd);
  const session = textOf(event.session_id);
  return (
    moment && {
      name,
      conversation: session ? `${session}/${textOf(event.agent_id)}` : undefined,
      session: session || undefined,
      cwd,
      moment,
    }
  );
}

/** The output that adds `text` to the conversation. */
export function printHookAnswer({ name }: HookEvent, text: string): string {
  return `${JSON.stringify({ hookSpecificOutput: { hookEventName: name, additionalContext: text } })}\n`;
}

function momentOf(name: string, event: Fields, cwd: string): Moment | undefined {
  const tool = textOf(event.tool_name);
  const server = textOf(fieldsOf(event.mcp_server).name) || undefined;
  switch (name) {
    case "SessionStart":
    case "SubagentStart":
      return { kind: "start", source: textOf(event.source) || "startup" };
    case "UserPromptSubmit":
      return { kind: "prompt", prompt: textOf(event.prompt) };
    case "PostToolUseFailure":
      return event.is_interrupt === true ? undefined : { kind: "failure", tool, server, error: errorIn(event.error) };
    case "PostToolUse":
      return hasFailed(event.tool_response)
        ? { kind: "failure", tool, server, error: errorIn(event.tool_response) }
        : undefined;
    case "PreToolUse": {
      const files = EDITING_TOOL.test(tool) ? editedFiles(event.tool_input) : [];
      return files.length > 0 ? { kind: "edit", files: files.map((file) => resolve(cwd, file)) } : undefined;
    }
    default:
      return undefined;
  }
}

/** Codex reports a failed command like any other, with no exit code, so the end of its output has to tell. */
function hasFailed(response: unknown): boolean {
  const { isError, exit_code } = fieldsOf(response);
  if (typeof isError === "boolean") return isError;
  if (typeof exit_code === "number") return exit_code !== 0;
  return typeof response === "string" && ERROR_LINE.test(response.slice(-OUTPUT_TAIL_CHARS));
}

/** What a failed tool said. Of a long output it is the lines that tell of errors, each with the line after it. */
function errorIn(result: unknown): string {
  const output = outputOf(result);
  if (output.length <= OUTPUT_TAIL_CHARS) return output;
  const lines = output.split("\n").map((line) => line.slice(0, OUTPUT_TAIL_CHARS));
  const telling = lines.filter((line, at) => ERROR_LINE.test(line) || ERROR_LINE.test(lines[at - 1] ?? ""));
  return [...new Set(telling)].join("\n") || output.slice(-OUTPUT_TAIL_CHARS);
}

/** The text of a tool's result, which may be a string, an MCP result or a command's streams. */
function outputOf(result: unknown): string {
  if (typeof result === "string") return result;
  const { content, output, stdout, stderr, message } = fieldsOf(result);
  const blocks = Array.isArray(content) ? content.map((block) => fieldsOf(block).text) : [];
  return [...blocks, output, stdout, stderr, message].map(textOf).filter(Boolean).join("\n");
}

function editedFiles(input: unknown): string[] {
  const { file_path, notebook_path, path, command, patch, input: patchInput } = fieldsOf(input);
  const patches = [input, command, patch, patchInput].flat().map(textOf).join("\n");
  const patched = [...patches.matchAll(PATCHED_FILE)].map(([, file = ""]) => file.trim());
  return [...[file_path, notebook_path, path].map(textOf), ...patched].filter(Boolean);
}

function parseObject(json: string): Fields {
  try {
    return fieldsOf(JSON.parse(json));
  } catch {
    return {};
  }
}

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
