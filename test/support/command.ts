import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch.ts";

/** Runs any command to its end: {code, stdout, stderr}. */
export async function run(command, { env, cwd = scratch() }) {
  const child = Bun.spawn(command, { env, cwd, stdin: "ignore", stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { code, stdout, stderr };
}

/** Every file under a folder, hidden ones too, as {path: hash}. Bun's own cache is left out. */
export function everyFile(folder) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => !path.startsWith(join(folder, ".bun")))
      .map((path) => [path, Bun.hash(readFileSync(path))]),
  );
}
