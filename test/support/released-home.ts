import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { minimalEnv, repoRoot, scratch } from "./scratch.ts";

/** The `AUTH_TOKEN` in a released home's settings. */
export const RELEASED_TOKEN = "made-up-token-of-the-release-home";

/**
 * Unpacks the HOME that a release wrote into a scratch folder, with the modes that it had under umask 022, and returns
 * {home, bundle, env}. Caches are left out. OMP is registered there but not installed, and the backend is `none`.
 *
 * `test/homes/<version>.jsonl` has a line for each folder or file: its `path`, its `mode`, and a file's `text` or
 * `base64`. Never edit one to suit a later format: add a home for the later release instead.
 */
export function releasedHome(version = "0.1.0") {
  const home = scratch();
  const packed = readFileSync(join(repoRoot, "test/homes", `${version}.jsonl`), "utf8");
  const lines = packed.replaceAll("{{HOME}}", home).replaceAll("{{INSTALL}}", repoRoot).trimEnd().split("\n");
  for (const { path, mode, text, base64 } of lines.map((line) => JSON.parse(line))) {
    const target = join(home, path);
    const content = base64 === undefined ? text : Buffer.from(base64, "base64");
    if (content === undefined) mkdirSync(target, { recursive: true });
    else writeFileSync(target, content);
    chmodSync(target, Number.parseInt(mode, 8));
  }
  mkdirSync(join(home, ".local/bin"), { recursive: true });
  symlinkSync(process.execPath, join(home, ".local/bin/bun"));
  return { home, bundle: join(home, ".librarian/bundle"), env: minimalEnv({ HOME: home }) };
}
