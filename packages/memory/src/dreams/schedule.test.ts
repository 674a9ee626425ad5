import { expect, test } from "bun:test";
import { readSchedule } from "./schedule.ts";

test("dreams run every six hours, first after ten minutes", () => {
  expect(readSchedule({})).toEqual({
    enabled: true,
    interval: "6h",
    intervalMs: 21_600_000,
    startDelay: "10m",
    startDelayMs: 600_000,
  });
});

test.each([
  ["300s", 300_000],
  [" 1.5H ", 5_400_000],
  ["1h 30m", 5_400_000],
  ["60d", 5_184_000_000],
])("%p is a duration", (DREAM_INTERVAL, intervalMs) => {
  expect(readSchedule({ DREAM_INTERVAL })).toMatchObject({ enabled: true, intervalMs, configurationError: undefined });
});

test.each(["off", "OFF", "0"])("%p turns them off", (DREAM_INTERVAL) => {
  expect(readSchedule({ DREAM_INTERVAL })).toMatchObject({ enabled: false, configurationError: undefined });
});

test.each(["6", "soon", "-1h", "6 hours", "1h30", "1e3s", "999d"])("%p is reported, not guessed", (bad) => {
  for (const name of ["DREAM_INTERVAL", "DREAM_START_DELAY"]) {
    const configurationError = expect.stringContaining(`${name}=${bad} is not a duration`);
    expect(readSchedule({ [name]: bad })).toMatchObject({ enabled: false, configurationError });
  }
});

test("a duration below the minimum is raised, and that is said", () => {
  const schedule = readSchedule({ DREAM_INTERVAL: "1s", DREAM_START_DELAY: "0s" });
  expect(schedule).toMatchObject({ enabled: true, intervalMs: 300_000, startDelayMs: 30_000 });
  expect(schedule.configurationError).toMatch(/5m is used.*30s is used/);
});
