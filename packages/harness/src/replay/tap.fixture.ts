// Runs TAP_PROGRAM with this process's arguments, and appends each line that passes to TAP_LOG as {sent} or {received}.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { readLines } from "../lines.ts";

const { TAP_PROGRAM, TAP_LOG } = process.env;
const harness = spawn(TAP_PROGRAM, process.argv.slice(2), { stdio: ["pipe", "pipe", "inherit"] });

function tap(from, to, direction) {
  const log = (line) => line.startsWith("{") && appendFileSync(TAP_LOG, `{"${direction}":${line}}\n`);
  from.setEncoding("utf8").on("data", readLines(log)).pipe(to);
}

tap(process.stdin, harness.stdin, "sent");
tap(harness.stdout, process.stdout, "received");
harness.on("close", (code) => process.exit(code));
