import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startModel } from "../../../../test/support/model.ts";
import { scratch } from "../../../../test/support/scratch.ts";
import { fakeHermes, fakeOmp, idleRun } from "../fakes.fixture.ts";
import { ask, serveRun } from "../run.fixture.ts";

/** For each backend: its fake, the setting that names what Librarian launches, and the real program behind that. */
const LAUNCHES = {
  hermes: { fake: fakeHermes, setting: "HERMES_PYTHON", program: (command) => join(dirname(command), "python") },
  omp: { fake: fakeOmp, setting: "OMP_COMMAND", program: (command) => command },
};

/** Fields that Librarian never reads, and that are long or describe the recording machine. */
const UNRECORDED = [
  "systemPrompt",
  "system_prompt",
  "skills",
  "skin",
  "commands",
  "cwd",
  "description",
  "parameters",
  "model",
];

/**
 * Runs one turn against the frames in `recordings/<backend>-<name>.jsonl`.
 * With RECORD_FRAMES=1 it first records them from the real harness, on a model that follows `script`.
 */
export async function replay(harness, name, script, serving = {}) {
  const file = join(import.meta.dir, "recordings", `${harness.backend}-${name}.jsonl`);
  if (process.env.RECORD_FRAMES) await record(harness, file, script, serving);
  const fake = LAUNCHES[harness.backend].fake(fakeScript(readEntries(file)));
  return ask(fake, idleRun);
}

async function record(harness, file, script, serving) {
  const { setting, program } = LAUNCHES[harness.backend];
  const folder = scratch();
  const tap = join(folder, "tap");
  const source = join(import.meta.dir, "tap.fixture.ts");
  writeFileSync(tap, `#!/bin/sh\nexec '${process.execPath}' '${source}' "$@"\n`, { mode: 0o755 });

  const model = startModel(script);
  using run = serveRun(serving);
  const env = { ...harness.env(model), TAP_PROGRAM: program(harness.command), TAP_LOG: join(folder, "log") };
  // The test judges the outcome when it replays the frames.
  await ask({ backend: harness.backend, env, [setting]: tap }, run).catch(() => {});
  model.stop();

  const kept = (key, value) => (UNRECORDED.includes(key) ? undefined : value);
  const lines = readEntries(env.TAP_LOG).map((entry) => `${JSON.stringify(entry, kept)}\n`);
  writeFileSync(file, lines.join("").replaceAll(env.HOME, "~"));
}

function readEntries(file) {
  return Bun.JSONL.parse(readFileSync(file, "utf8"));
}

/** Answers each kind of request with the frames that followed the last request of that kind. */
function fakeScript(entries) {
  const script = { boot: [] };
  let steps = script.boot;
  let requestId = Number.NaN;
  for (const { sent, received } of entries) {
    if (sent) {
      steps = [];
      script[sent.method ?? sent.type] = steps;
      requestId = sent.id;
    } else {
      steps.push(received.id === requestId ? { ...received, id: "$id" } : received);
    }
  }
  return script;
}
