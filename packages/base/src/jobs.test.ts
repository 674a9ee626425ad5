import { expect, test } from "bun:test";
import { forAtMost, Jobs } from "./jobs.ts";

/** Work that numbers its runs and ends when `finish` is called. */
function slowWork() {
  const { promise, resolve: finish } = Promise.withResolvers();
  const signals = [];
  const work = async ({ signal }) => {
    const run = signals.push(signal);
    await promise;
    return run;
  };
  return { work, finish, signals };
}

test.each([
  ["shared", [1, 1]],
  ["background", [1, 1]],
  ["exclusive", [1, 2]],
])("two %s calls at once get the results of runs %j", async (mode, runs) => {
  const jobs = new Jobs();
  const { work, finish } = slowWork();
  const calls = [jobs.join("key", {}, mode, work), jobs.join("key", {}, mode, work)];
  finish();
  expect(await Promise.all(calls)).toEqual(runs);
});

test.each(["shared", "exclusive"])("a late %s result is collected once", async (mode) => {
  const jobs = new Jobs();
  const { work, finish } = slowWork();
  expect(await jobs.join("key", forAtMost(0), mode, work)).toBeUndefined();
  finish();
  await jobs.idle();
  expect(await jobs.join("key", {}, mode, work)).toBe(1);
  expect(await jobs.join("key", {}, mode, work)).toBe(2);
});

test.each([
  ["shared", true],
  ["exclusive", true],
  ["background", false],
])("when its only caller cancels, a %s job is aborted: %p", async (mode, aborted) => {
  const { work, signals } = slowWork();
  expect(await new Jobs().join("key", { signal: AbortSignal.abort() }, mode, work)).toBeUndefined();
  expect(signals[0].aborted).toBe(aborted);
});
