import { describe, expect, test } from "bun:test";
import { chmodSync, writeFileSync } from "node:fs";
import { minimalEnv } from "../../../test/support/scratch.ts";
import { fakeHermes, fakeOmp, idleRun } from "./fakes.fixture.ts";
import { createLauncher } from "./index.ts";
import { ask, failureOf, relay } from "./run.fixture.ts";

describe.each([
  ["hermes", fakeHermes, "prompt.submit"],
  ["omp", fakeOmp, "prompt"],
])("%s", (backend, fake, prompt) => {
  test("a worker gets the user's variables, but not Librarian's tokens or an unfilled placeholder", async () => {
    const harness = fake();
    const extra = { AUTH_TOKEN: "a", MCP_TOKEN: "b", XAI_API_KEY: `\${XAI_API_KEY}`, OPENAI_API_KEY: "kept" };
    await ask({ ...harness, env: { ...harness.env, ...extra } }, idleRun);
    const [{ env }] = harness.launches();
    expect(Object.keys(extra).filter((name) => name in env)).toEqual(["OPENAI_API_KEY"]);
    expect(env).toMatchObject({ LIBRARIAN_RUN: idleRun.socket, LIBRARIAN_WORKER: "1" });
  });

  test("a clean exit during the turn is a failure that quotes stderr without its secrets", async () => {
    const stderr = `${"noise\n".repeat(2000)}Out of memory at https://me:hunter2hunter2@example.com\n`;
    const error = await failureOf(ask(fake({ [prompt]: [{ stderr, exit: 0 }] }), idleRun));
    expect(error).toMatchObject({ failure: "crashed", message: expect.stringContaining("Out of memory") });
    expect(error.message).not.toContain("hunter2");
    expect(error.message.length).toBeLessThan(700);
  });

  test("closing a worker cancels its turn, and it takes no second prompt", async () => {
    const worker = await createLauncher(fake({ [prompt]: [] })).start(idleRun);
    const failure = failureOf(worker.prompt("Hello"));
    await Promise.all([worker.close(), worker.close()]);
    expect(await failure).toMatchObject({ failure: "cancelled" });
    expect((await failureOf(worker.prompt("Again"))).message).toContain("one prompt");
  });

  test("nothing is launched for a cancelled start, or from inside a worker", async () => {
    const harness = fake();
    expect(await failureOf(ask(harness, { ...idleRun, signal: AbortSignal.abort() }))).toMatchObject({
      failure: "cancelled",
    });
    const nested = { ...harness, env: { ...harness.env, LIBRARIAN_WORKER: "1" } };
    expect((await failureOf(ask(nested, idleRun))).message).toContain("cannot start another");
    expect(harness.launches()).toEqual([]);
  });

  test("a harness that is not installed names the setting", async () => {
    expect(await failureOf(ask({ backend, relay, env: minimalEnv({ PATH: "" }) }, idleRun))).toMatchObject({
      failure: "not-installed",
      message: expect.stringContaining(`${backend.toUpperCase()}_COMMAND`),
    });
  });

  test.each(["#!/no/such/interpreter\n", "\x7fELF for another machine"])("the program %j cannot run", async (text) => {
    const harness = fake();
    const program = harness.HERMES_PYTHON ?? harness.OMP_COMMAND;
    writeFileSync(program, text);
    chmodSync(program, 0o755);
    expect(await failureOf(ask(harness, idleRun))).toMatchObject({ failure: "crashed" });
  });
});
