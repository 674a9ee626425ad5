// Lines of a Claude Code transcript.

export interface Where {
  sessionId: string;
  cwd: string;
  timestamp: string;
}

export function said(where: Where, type: "user" | "assistant", content: string | object[]): string {
  return `${JSON.stringify({ ...where, type, message: { role: type, content } })}\n`;
}

/** A shell command and its result. */
export function ran(where: Where, command: string, output: string, failed = false): string {
  const id = crypto.randomUUID();
  const call = said(where, "assistant", [{ type: "tool_use", id, name: "Bash", input: { command } }]);
  return call + said(where, "user", [{ type: "tool_result", tool_use_id: id, is_error: failed, content: output }]);
}
