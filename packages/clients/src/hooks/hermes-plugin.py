# Made by `librarian integrate`. Changes to this file are overwritten.
"""Hands Hermes's events to `librarian hook`, and adds what it answers. Whatever goes wrong, Hermes goes on."""

import json
import subprocess

COMMAND = []
TIMEOUT_SECONDS = 5
EDIT_TOOLS = ("write_file", "patch")

# For each conversation that has had its brief, the summary of its latest compaction.
summaries = {}


def ask(event, session_id, **fields):
    """The text to add for one event, or an empty one."""
    try:
        from agent.runtime_cwd import resolve_agent_cwd

        request = {"hook_event_name": event, "session_id": session_id, "cwd": str(resolve_agent_cwd()), **fields}
        reply = subprocess.run(COMMAND, input=json.dumps(request).encode(), capture_output=True, timeout=TIMEOUT_SECONDS)
        return json.loads(reply.stdout)["hookSpecificOutput"]["additionalContext"]
    except Exception:
        return ""


def before_prompt(session_id="", user_message="", conversation_history=(), is_first_turn=False, sender_id="", **_):
    # A message with a sender came through a chat service, where other people may read along.
    if sender_id:
        return None
    # Plugins get no event for a compaction, so it is noticed by its summary.
    texts = [str(message.get("content")) for message in conversation_history]
    summary = hash(tuple(text for text in texts if "[CONTEXT COMPACTION" in text))
    parts = []
    if session_id not in summaries:
        parts.append(ask("SessionStart", session_id, source="startup" if is_first_turn else "resume"))
    elif summaries[session_id] != summary:
        parts.append(ask("SessionStart", session_id, source="compact"))
    summaries[session_id] = summary
    parts.append(ask("UserPromptSubmit", session_id, prompt=text_of(user_message)))
    context = "\n\n".join(filter(None, parts))
    return {"context": context} if context else None


def after_tool(session_id="", tool_name="", args=None, result="", **_):
    if session_id not in summaries:
        return None
    error = error_of(result)
    added = ""
    if error:
        added = ask("PostToolUseFailure", session_id, tool_name=tool_name, tool_input=args, error=error)
    elif tool_name in EDIT_TOOLS:
        # Hermes's event before a call can only block it, so a file's note arrives with the result of its first edit.
        added = ask("PreToolUse", session_id, tool_name="Edit", tool_input={"file_path": (args or {}).get("path")})
    return with_note(result, added) if added else None


def text_of(message):
    """A prompt with an image is a list of parts."""
    return message if isinstance(message, str) else "\n".join(part.get("text", "") for part in message)


def fields_of(result):
    try:
        parsed = json.loads(result)
    except (TypeError, ValueError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def error_of(result):
    """Hermes counts a shell command that failed as a success, so its exit code is read too."""
    fields = fields_of(result)
    return str(fields.get("error") or (fields.get("exit_code") and fields.get("output")) or "")


def with_note(result, note):
    """Hermes parses a result again to tell whether it failed, so it must stay JSON."""
    fields = fields_of(result)
    return json.dumps({**fields, "librarian": note}, ensure_ascii=False) if fields else f"{result}\n\n{note}"


def register(ctx):
    ctx.register_hook("pre_llm_call", before_prompt)
    ctx.register_hook("transform_tool_result", after_tool)
