// A harness for what the real ones cannot be made to do. FAKE holds its script: for each request's method or type,
// the steps to take. A step is a frame (an id of "$id" is the request's), {raw}, {stderr, exit}, or {await: n},
// which waits for n more frames. Every frame that it receives is appended to FAKE_LOG.
import { appendFileSync, writeSync } from "node:fs";

const { boot = [], stubborn, ...script } = await Bun.file(process.env.FAKE).json();
const log = (frame) => appendFileSync(process.env.FAKE_LOG, `${JSON.stringify(frame)}\n`);
const input = console[Symbol.asyncIterator]();

async function receive() {
  const { value } = await input.next();
  if (!value) return undefined;
  log(JSON.parse(value));
  return JSON.parse(value);
}

async function play(steps, id) {
  for (const step of steps) {
    if (step.exit !== undefined) {
      writeSync(2, step.stderr ?? "");
      process.exit(step.exit);
    }
    if (step.await) for (let n = 0; n < step.await; n++) await receive();
    else await Bun.write(Bun.stdout, step.raw ?? `${JSON.stringify(step.id === "$id" ? { ...step, id } : step)}\n`);
  }
}

if (stubborn) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  Bun.spawn(["/bin/sh", "-c", "trap '' TERM; while :; do sleep 60; done"], { stdout: "inherit" });
}
log({ argv: process.argv.slice(2), env: process.env });
await play(boot);
for (let frame = await receive(); frame; frame = await receive()) {
  await play(script[frame.method ?? frame.type] ?? [], frame.id);
}
