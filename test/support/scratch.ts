import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { scratchRoot } from "./scratch-root.ts";

export const repoRoot = join(import.meta.dir, "../..");

/** A new folder holding `files` ({relative path: text or bytes}). It is removed when the test run ends. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(scratchRoot, "lt-")));
  scratchFolders.push(folder);
  writeFiles(folder, files);
  return folder;
}

const scratchFolders = [];

export function removeScratchFolders() {
  for (const folder of scratchFolders.splice(0)) rmSync(folder, { recursive: true, force: true });
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Every file outside hidden folders, as {"/path": its bytes, one character each}. */
export function snapshot(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `/${relative(folder, join(entry.parentPath, entry.name))}`)
    .filter((path) => !path.includes("/."));
  return Object.fromEntries(files.sort().map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}

/** The whole environment of a process under test: a scratch HOME, a short PATH, and nothing of the developer's. */
export function minimalEnv(extra = {}) {
  return {
    HOME: extra.HOME ?? scratch(),
    PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    ...extra,
  };
}

/** Waits until `probe` returns something truthy, and returns that. The deadline only ends a wait that would hang. */
export async function eventually(probe, { timeoutMs = 90_000 } = {}) {
  // Made here, so that its stack names the test's own line.
  const timeout = new Error(`Waited ${timeoutMs / 1000} s for ${probe}`);
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw timeout;
    await Bun.sleep(20);
  }
}

/** The bytes of every file under a folder, hidden ones too, as one text to look for a secret in. */
export function everyByte(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join("\n");
}
