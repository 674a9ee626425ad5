import { readdirSync, readFileSync } from "node:fs";
import { scratch } from "./scratch.ts";

/** The environment of a Librarian whose workers run on `harness` against `model`. Calls wait for their worker. */
export function workerEnv(harness, model, bundle, extra = {}) {
  const settings = { BUNDLE_ROOT: bundle, LIBRARIAN_WAIT: "4m", LIBRARIAN_SPARE_WORKER: "off", TMPDIR: scratch() };
  return { ...harness.env(model), LIBRARIAN_AGENT_BACKEND: harness.backend, ...settings, ...extra };
}

/** A scripted model's call that creates a concept. */
export function write(path, body, frontmatter = {}) {
  return {
    name: "write_concept",
    args: { path, frontmatter: { type: "Fact", ...frontmatter }, body, log_summary: "Stored it" },
  };
}

/** A scripted model's call that replaces exact text. */
export function replace(path, old, replacement) {
  return {
    name: "patch_concept",
    args: { path, replace_text: { old, new: replacement }, log_summary: "Corrected it" },
  };
}

/** A scripted model's call that ends its turn. `filed` maps each note's path to the concepts that hold it. */
export function finish(reply, filed = {}) {
  return { name: "finish", args: { reply, filed: Object.entries(filed).map(([note, into]) => ({ note, into })) } };
}

/** The live processes that have this environment's scratch HOME, each with the run that it serves, if any. */
export function processesOf({ HOME }) {
  return environments()
    .filter((words) => words.includes(`HOME=${HOME}`))
    .map((words) => ({ run: words.find((word) => word.startsWith("LIBRARIAN_RUN=")) }));
}

function environments() {
  if (process.platform !== "linux") {
    const lines = Bun.spawnSync(["ps", "-Eww", "-ax", "-o", "command="]).stdout.toString();
    return lines.split("\n").map((line) => line.split(" "));
  }
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return /^\d+$/.test(pid) ? [readFileSync(`/proc/${pid}/environ`, "utf8").split("\0")] : [];
    } catch {
      return [];
    }
  });
}
