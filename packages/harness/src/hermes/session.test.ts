import { expect, test } from "bun:test";
import { complete, event, fakeHermes, idleRun, reply, toolsInfo } from "../fakes.fixture.ts";
import { ask, failureOf, TOOLS } from "../run.fixture.ts";

const methods = (hermes) => hermes.received().map((frame) => frame.method);
const created = reply({ session_id: "s1" });

test("declines every question of the older dialect", async () => {
  const questions = ["approval", "clarify", "sudo", "secret", "terminal.read"].map((kind) =>
    event(`${kind}.request`, { request_id: kind }),
  );
  const hermes = fakeHermes({ "prompt.submit": [reply(), ...questions, { await: 5 }, complete()] });
  await ask(hermes, idleRun);
  expect(hermes.received().slice(2, 7)).toMatchObject([
    { method: "approval.respond", params: { session_id: "s1", choice: "deny" } },
    { method: "clarify.respond", params: { request_id: "clarify", answer: expect.any(String) } },
    { method: "sudo.respond", params: { request_id: "sudo", password: "" } },
    { method: "secret.respond", params: { request_id: "secret", value: "" } },
    { method: "terminal.read.respond", params: { request_id: "terminal.read", text: "" } },
  ]);
});

test("declines every request of the newer dialect, even one with the id of our own", async () => {
  const questions = ["approval", "clarify", "sudo", "vault.unlock"].map((method) => ({ id: method, method }));
  const hermes = fakeHermes({
    "prompt.submit": [...questions, { id: "$id", method: "tour" }, { await: 5 }, reply(), complete()],
  });
  await ask(hermes, idleRun);
  expect(hermes.received().slice(2, 7)).toMatchObject([
    { id: "approval", result: { choice: "deny" } },
    { id: "clarify", result: {} },
    { id: "sudo", result: { value: "" } },
    { id: "vault.unlock", result: { value: "" } },
    { id: 2, error: { code: -32601 } },
  ]);
});

test("skips noise, unknown events and empty deltas, and takes events that come before their reply", async () => {
  const noise = [
    { raw: "A plugin says hello\n{broken\n" },
    event("novelty", {}),
    event("message.delta", { text: null }),
  ];
  const hermes = fakeHermes({
    "session.create": [event("session.info", { tools: {}, lazy: true }), toolsInfo(), created],
    "prompt.submit": [...noise, event("tool.generating", { name: "x" }), complete(), reply()],
  });
  const events = [];
  const turn = await ask(hermes, idleRun, "Hello", { onEvent: (each) => events.push(each) });
  expect(turn).toMatchObject({ text: "Done.", toolCalls: 0 });
  expect(events).toEqual([]);
});

test("reloads once when the agent was built before our server had connected", async () => {
  const hermes = fakeHermes({ "session.create": [created, toolsInfo([])], "reload.mcp": [toolsInfo(), reply()] });
  await ask(hermes, idleRun);
  expect(methods(hermes)).toEqual(["session.create", "reload.mcp", "prompt.submit", "session.close"]);
});

test.each([
  ["every built-in tool", [...TOOLS.map((name) => `mcp__librarian_okf__${name}`), "terminal"], "terminal"],
  ["tool search in place of ours", ["tool_search", "tool_describe", "tool_call"], "tool_call"],
  ["another's tools under our names", TOOLS, "read_concept"],
])("never prompts an agent that has %s", async (_, tools, named) => {
  const hermes = fakeHermes({ "session.create": [created, toolsInfo(tools)] });
  expect(await failureOf(ask(hermes, idleRun))).toMatchObject({
    failure: "tools",
    message: expect.stringContaining(named),
  });
  expect(methods(hermes)).toEqual(["session.create"]);
});

test.each([
  [{ status: "interrupted", text: null }, "no-answer"],
  [{ partial: true }, "no-answer"],
  [{ text: "(empty)" }, "no-answer"],
  [{ text: "The\n\n⚠️ No reply: streaming stopped early. Send `continue`." }, "no-answer"],
  [{ error: { message: "Overloaded" } }, "model"],
  [{ status: "error", text: null, error: "HTTP 403: forbidden" }, "auth"],
])("a turn that ends with %j fails as %s", async (payload, failure) => {
  const hermes = fakeHermes({ "prompt.submit": [reply(), complete(payload)] });
  expect(await failureOf(ask(hermes, idleRun))).toMatchObject({ failure });
});

test("an answer may quote Hermes's warning", async () => {
  const text = "Hermes prints `⚠️ No reply: …` when its model is silent.";
  expect((await ask(fakeHermes({ "prompt.submit": [reply(), complete({ text })] }), idleRun)).text).toBe(text);
});

test("a build failure that comes as a finished message ends the start", async () => {
  const failed = complete({ status: "error", text: "No inference provider configured." });
  expect(await failureOf(ask(fakeHermes({ "session.create": [created, failed] }), idleRun))).toMatchObject({
    failure: "no-model",
  });
});

test("a refused request gives Hermes's reason", async () => {
  const hermes = fakeHermes({ "session.create": [{ id: "$id", error: { code: 4090, message: "Too many sessions" } }] });
  expect((await failureOf(ask(hermes, idleRun))).message).toContain("Too many sessions");
});

test("a turn that times out is interrupted", async () => {
  const hermes = fakeHermes({ "prompt.submit": [reply()] });
  expect(await failureOf(ask(hermes, idleRun, "Hello", { timeoutMs: 20 }))).toMatchObject({ failure: "timeout" });
  expect(methods(hermes).slice(-1)).toEqual(["session.interrupt"]);
});
