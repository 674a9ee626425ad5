// Made by `librarian integrate`. Changes to this file are overwritten.
// Hands OMP's events to `librarian hook`, and adds what it answers. Whatever goes wrong, OMP goes on.

const COMMAND = [];
const TIMEOUT_MS = 5000;

/** The text to add for one event, or an empty one. */
async function ask(event, context, fields) {
  try {
    const session_id = context.sessionManager.getSessionId();
    const stdin = new Blob([JSON.stringify({ hook_event_name: event, session_id, cwd: context.cwd, ...fields })]);
    const child = Bun.spawn(COMMAND, { stdin, stderr: "ignore", timeout: TIMEOUT_MS, killSignal: "SIGKILL" });
    return JSON.parse(await new Response(child.stdout).text()).hookSpecificOutput.additionalContext;
  } catch {
    return "";
  }
}

async function noteForResult({ toolName, input, content, details, isError }, context) {
  // An MCP call is reported twice: as itself, and as the `write` that carried it.
  if (details?.xdev) return "";
  if (isError) {
    const tool_name = details?.serverName ? `mcp__${details.serverName}__${details.mcpToolName}` : toolName;
    const error = content.map((part) => part.text ?? "").join("\n");
    return ask("PostToolUseFailure", context, { tool_name, tool_input: input, error });
  }
  if (toolName !== "edit" && toolName !== "write") return "";
  // OMP's event before a call cannot add text, so a file's note arrives with the result of its first edit.
  const file_path = details?.resolvedPath ?? details?.path ?? input.path;
  return ask("PreToolUse", context, { tool_name: "Edit", tool_input: { file_path } });
}

export default function (pi) {
  const message = (content) => ({ customType: "librarian", content, display: false });
  const brief = async (source, context) => {
    const text = await ask("SessionStart", context, { source });
    if (text) pi.sendMessage(message(text), { deliverAs: "nextTurn" });
  };

  pi.on("session_start", (_event, context) => brief("startup", context));
  pi.on("session_switch", ({ reason }, context) => brief(reason === "new" ? "startup" : "resume", context));
  pi.on("session_compact", (_event, context) => brief("compact", context));
  pi.on("before_agent_start", async ({ prompt }, context) => {
    const text = await ask("UserPromptSubmit", context, { prompt });
    return text ? { message: message(text) } : undefined;
  });
  pi.on("tool_result", async (event, context) => {
    const text = await noteForResult(event, context);
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });
}
