import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { minimalEnv, scratch } from "../../../test/support/scratch.ts";
import { relay, TOOLS } from "./run.fixture.ts";

/** A run whose socket nobody opens. */
export const idleRun = { socket: "unused.sock", tools: TOOLS };

export const event = (type, payload) => ({ method: "event", params: { type, session_id: "s1", payload } });
export const reply = (result = {}) => ({ id: "$id", result });
export const toolsInfo = (names = TOOLS.map((name) => `mcp__librarian_okf__${name}`)) =>
  event("session.info", { tools: { some: names } });
export const complete = (payload) => event("message.complete", { status: "complete", text: "Done.", ...payload });

export function fakeHermes(script = {}) {
  return fake("hermes", "HERMES_PYTHON", {
    boot: [event("gateway.ready")],
    "session.create": [reply({ session_id: "s1" }), toolsInfo()],
    "prompt.submit": [reply(), complete()],
    ...script,
  });
}

export const response = (data) => ({ id: "$id", type: "response", success: true, data });
export const state = (names = TOOLS.map((name) => `mcp__librarian_okf_${name}`)) =>
  response({ dumpTools: names.map((name) => ({ name })) });
export const said = (text, stopReason = "stop") => ({
  type: "message_end",
  message: { role: "assistant", stopReason, content: [{ type: "text", text }] },
});

export function fakeOmp(script = {}) {
  return fake("omp", "OMP_COMMAND", {
    boot: [{ type: "ready", supportedProtocolVersions: [1, 2] }],
    negotiate_protocol: [response()],
    get_state: [state()],
    prompt: [response(), said("Done."), { type: "agent_end" }],
    ...script,
  });
}

/** Options that launch the fake, with `launches()` and `received()` to see what it got. */
function fake(backend, setting, script) {
  const folder = scratch({ script: JSON.stringify(script), log: "" });
  const program = join(folder, backend);
  const source = join(import.meta.dir, "fake-harness.fixture.ts");
  writeFileSync(program, `#!/bin/sh\nexec '${process.execPath}' '${source}' "$@"\n`, { mode: 0o755 });
  const log = () => Bun.JSONL.parse(readFileSync(join(folder, "log"), "utf8"));
  return {
    backend,
    relay,
    [setting]: program,
    env: minimalEnv({ FAKE: join(folder, "script"), FAKE_LOG: join(folder, "log") }),
    launches: () => log().filter((entry) => entry.argv),
    received: () => log().filter((entry) => !entry.argv),
  };
}
