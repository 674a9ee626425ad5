import { expect, test } from "bun:test";
import { connect } from "node:net";
import { eventually } from "../../../../test/support/scratch.ts";
import { readLines } from "../lines.ts";
import { serveRun } from "../run.fixture.ts";
import { CallOrder } from "./call-order.ts";

/** The model has made the calls `ids`, and `send` is Codex getting round to one. */
async function announce(run, ids) {
  const order = new CallOrder();
  for (const id of ids) order.announce(id);
  const { socket, close } = await order.listen(run.socket);
  const results = {};
  const onLine = (line) => {
    const { id, result } = JSON.parse(line);
    results[id] = result.content[0].text;
  };
  const relay = connect(socket).setEncoding("utf8").on("data", readLines(onLine));
  const send = (id) =>
    relay.write(`${JSON.stringify({ id, method: "tools/call", params: { name: id, _meta: { callId: id } } })}\n`);
  return { order, send, results, [Symbol.dispose]: () => close(relay.destroy()) };
}

test("calls go on in the model's order, past one that Codex answered itself", async () => {
  using run = serveRun();
  using codex = await announce(run, ["a", "malformed", "b", "c"]);
  for (const id of ["c", "b", "a"]) codex.send(id);
  await eventually(() => codex.results.a);
  codex.order.settle("malformed");
  await eventually(() => codex.results.c);
  expect(run.calls.map(({ name }) => name)).toEqual(["a", "b", "c"]);
});

test("a call that waits in vain is refused with the rest of its reply, and overtakes nothing", async () => {
  using run = serveRun();
  using codex = await announce(run, ["a", "b", "c"]);
  codex.send("b");
  await eventually(() => codex.results.b);
  for (const id of ["c", "a"]) codex.send(id);
  await eventually(() => codex.results.a && codex.results.c);
  expect(run.calls.map(({ name }) => name)).toEqual(["a"]);
  expect([codex.results.b, codex.results.c]).toEqual(Array(2).fill(expect.stringContaining("Make it again")));
});
