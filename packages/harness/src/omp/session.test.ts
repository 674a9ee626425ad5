import { expect, test } from "bun:test";
import { fakeOmp, idleRun, response, said, state } from "../fakes.fixture.ts";
import { ask, failureOf } from "../run.fixture.ts";

const END = { type: "agent_end" };

function chunksOf(frame, size) {
  const bytes = Buffer.from(JSON.stringify(frame));
  const count = Math.ceil(bytes.length / size);
  return Array.from({ length: count }, (_, index) => {
    const data = bytes.subarray(index * size, (index + 1) * size).toString("base64");
    return { type: "rpc_chunk", chunkId: "rpc-1", index, count, byteLength: bytes.length, data };
  });
}

test("joins chunks that split a letter", async () => {
  const omp = fakeOmp({ prompt: [response(), ...chunksOf(said("鍵🔑é鍵🔑é"), 5), END] });
  expect((await ask(omp, idleRun)).text).toBe("鍵🔑é鍵🔑é");
  expect(omp.received()[0]).toMatchObject({ type: "negotiate_protocol", protocolVersion: 2 });
});

test("a missing chunk is a failure, not a shorter answer", async () => {
  const omp = fakeOmp({ prompt: [response(), said("Old."), ...chunksOf(said("New."), 20).toSpliced(1, 1), END] });
  expect((await failureOf(ask(omp, idleRun))).message).toContain("piece missing");
});

test("cancels dialogs and ignores notices", async () => {
  const requests = ["setWidget", "select", "notify", "confirm", "input", "editor"].map((method) => ({
    type: "extension_ui_request",
    id: method,
    method,
  }));
  const omp = fakeOmp({ prompt: [response(), ...requests, { await: 4 }, said("Done."), END] });
  await ask(omp, idleRun);
  expect(omp.received().filter((frame) => frame.cancelled)).toEqual(
    ["select", "confirm", "input", "editor"].map((id) => ({ type: "extension_ui_response", id, cancelled: true })),
  );
});

test("reads on past an end that is not final", async () => {
  const pause = [{ type: "turn_end" }, { ...END, isTerminal: false }];
  const question = [{ type: "extension_ui_request", id: "q", method: "confirm" }, { await: 1 }];
  const omp = fakeOmp({ prompt: [response(), said("Not yet."), ...pause, ...question, said("Now."), END] });
  expect((await ask(omp, idleRun)).text).toBe("Now.");
});

test.each([
  ["a prompt that ran as a command", [response({ agentInvoked: false })], "no-answer"],
  ["an aborted turn", [response(), said("Half", "aborted"), END], "no-answer"],
  [
    "a newer release's failed prompt",
    [response(), said("Half"), { type: "prompt_result", status: "error" }],
    "no-answer",
  ],
  ["a late refusal", [response(), { ...response(), success: false, error: "No API key found" }], "auth"],
])("%s is a failure", async (_, prompt, failure) => {
  expect(await failureOf(ask(fakeOmp({ prompt }), idleRun))).toMatchObject({ failure });
});

test("never prompts an agent that has a built-in tool", async () => {
  const omp = fakeOmp({ get_state: [state(["bash"])] });
  expect(await failureOf(ask(omp, idleRun))).toMatchObject({
    failure: "tools",
    message: expect.stringContaining("bash"),
  });
  expect(omp.received().map((frame) => frame.type)).not.toContain("prompt");
});
