import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { eventually } from "../../../test/support/scratch.ts";
import { fakeHermes, fakeOmp, idleRun, state } from "./fakes.fixture.ts";
import { createLauncher, createLimiter } from "./index.ts";
import { allEnded, descendants, trackProcesses } from "./processes.fixture.ts";
import { ask, failureOf, startParent } from "./run.fixture.ts";

/** It never answers, ignores the end of stdin and SIGTERM, and has a child that does the same. */
const hung = () => fakeHermes({ stubborn: true, "prompt.submit": [] });

test("twenty calls on a worker that never exits run few at a time, and leave nothing behind", async () => {
  const fake = hung();
  const harness = createLauncher(fake);
  const limiter = createLimiter(3);
  const shutdown = new AbortController();
  const { signal } = shutdown;
  const started = trackProcesses();
  const calls = Array.from({ length: 20 }, async () => {
    const release = await limiter.acquire(signal);
    const worker = await harness.start({ ...idleRun, signal });
    await worker.prompt("Hello", { signal }).finally(worker.close).finally(release);
  }).map(failureOf);

  await eventually(() => fake.received().filter((frame) => frame.method === "prompt.submit").length === 3);
  const pids = started();
  shutdown.abort();
  await Promise.all(calls);
  await allEnded(pids);
  expect(fake.launches()).toHaveLength(3);
});

test("workers that never exit end when their parent is killed", async () => {
  const fake = hung();
  const parent = await startParent(fake, idleRun, 3);
  const pids = descendants(parent.pid);
  expect(pids.length).toBeGreaterThanOrEqual(9);
  parent.kill("SIGKILL");
  await allEnded(pids);
  expect(fake.launches().filter(({ env }) => existsSync(env.PWD))).toEqual([]);
});

test("a harness that floods stdout is ended", async () => {
  const flood = Array(70).fill({ raw: "x".repeat(1024 * 1024) });
  expect((await failureOf(ask(fakeOmp({ prompt: flood }), idleRun))).message).toContain("over 64 MB");
});

test("an OMP that has lost its tools is launched once more", async () => {
  const omp = fakeOmp({ get_state: [state([])] });
  const turn = ask(omp, idleRun);
  await eventually(() => omp.launches().length);
  await Bun.write(omp.env.FAKE, Bun.file(fakeOmp().env.FAKE));
  expect((await turn).text).toBe("Done.");
  expect(omp.launches()).toHaveLength(2);
});
