import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "@librarian/base/check";
import { readBytes } from "@librarian/base/files";

/** What a build does not depend on. `is_built` in scripts/prepare.sh goes by the same rules as this file. */
const NOT_A_SOURCE = /^node_modules$|\.(test|e2e|fixture)\.tsx?$/;

/** Checks `dist/` against its stamp, which lists the built files and is as old as they are. */
export function buildCheck(root: string): Check {
  const name = "Build";
  const dist = join(root, "dist");
  const stamp = join(dist, ".built");
  const hasSources = existsSync(join(root, "apps"));
  const remedy = hasSources ? "Run `librarian integrate`, which builds again." : "Install the package again.";
  if (!existsSync(stamp)) return { name, status: "fail", detail: `${dist} holds no build`, remedy };

  const files = readFileSync(stamp, "utf8").split("\n").filter(Boolean);
  const missing = files.filter((file) => !existsSync(join(dist, file)));
  if (missing.length > 0) return { name, status: "fail", detail: `${dist} lacks ${missing.join(", ")}`, remedy };
  // A package manager gives files whatever times it likes.
  if (!hasSources) return { name, status: "ok", detail: dist };

  const built = statSync(stamp).mtimeMs;
  const changed = files.filter((file) => isNewer(join(dist, file), built));
  if (changed.length > 0)
    return { name, status: "fail", detail: `${changed.join(", ")} changed after the build`, remedy };
  if (["apps", "packages", "bun.lock", "package.json"].some((path) => isNewer(join(root, path), built))) {
    return { name, status: "warn", detail: "clients still run a build that is older than the sources", remedy };
  }
  if (readBytes(join(dist, "bun-version"))?.toString().trim() !== Bun.version) {
    return { name, status: "warn", detail: "the build is for another version of Bun, so it starts slowly", remedy };
  }
  return { name, status: "ok", detail: dist };
}

function isNewer(path: string, time: number): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats !== undefined && stats.mtimeMs > time;
  return readdirSync(path).some((name) => !NOT_A_SOURCE.test(name) && isNewer(join(path, name), time));
}
