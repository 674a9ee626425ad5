import { expect, test } from "bun:test";
import { scratch } from "../../../test/support/scratch.ts";
import { listTraces, newTraceId, readTrace, saveTrace } from "./trace.ts";

test("the newest 500 traces are kept, without secrets", () => {
  const root = scratch();
  const save = (i) => saveTrace(root, { id: newTraceId(new Date(i)), input: `${i} DB_PASSWORD=made-up`, steps: [] });
  for (let i = 0; i < 503; i++) save(i);
  const traces = listTraces(root, 1000);
  expect([traces.length, traces[0].input, traces.at(-1).input]).toEqual([
    500,
    "502 DB_PASSWORD=[REDACTED]",
    "3 DB_PASSWORD=[REDACTED]",
  ]);
  expect(readTrace(root, "../../x")).toBeUndefined();
});
