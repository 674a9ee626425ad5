import { Database, constants as sqlite } from "bun:sqlite";
import { accessSync, constants, existsSync, rmSync, statSync } from "node:fs";
import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { isWritable, namesIn } from "@librarian/base/files";
import { isBusy } from "@librarian/base/lock";
import { plural } from "@librarian/base/text";
import { hasUnfinishedCommit } from "./changes/transaction.ts";
import { Git } from "./git/git.ts";
import { Indexer } from "./index/indexer.ts";
import { ReservedFileChecks } from "./index/reserved-files.ts";
import { STATE } from "./paths.ts";
import { checkFormat } from "./state.ts";
import type { BundleOptions } from "./types.ts";

/** Doctor's checks of a bundle and its index. Nothing is written: the files are read into an index in memory. */
export async function bundleChecks(
  root: string,
  git: NonNullable<BundleOptions["git"]>,
  exclude?: string[],
): Promise<Check[]> {
  if (!existsSync(root)) return [{ name: "bundle", status: "ok", detail: `${root} is created by the first write` }];
  const checks = [await contentCheck(root, exclude), indexCheck(root)];
  if (git.autocommit && !(await new Git(root, git.env).ask(["rev-parse", "--git-dir"]))) {
    const detail = "GIT_AUTOCOMMIT is on, but Git is missing or the bundle is in no repository";
    checks.push({ name: "autocommit", status: "fail", detail, remedy: `Run \`git init\` in ${root}, or turn it off.` });
  }
  return checks;
}

async function contentCheck(root: string, exclude?: string[]): Promise<Check> {
  const name = "bundle";
  const warn = (detail: string, remedy: string): Check => ({ name, status: "warn", detail, remedy });
  const indexer = new Indexer(root, { inMemory: true, exclude, onChange() {} });
  try {
    if (!statSync(root).isDirectory()) throw new Error(`${root} is not a folder`);
    accessSync(root, constants.R_OK | constants.X_OK);
    checkFormat(root);
    const inventory = await indexer.use((index) => index.inventory());
    const { concepts, conflicts } = inventory;
    const problems = new ReservedFileChecks().allProblems(root, inventory);
    const faulty = new Set([
      ...problems.filter(({ severity }) => severity === "error").map(({ path }) => path),
      ...conflicts,
    ]);
    if (!isWritable(root)) return warn(`${root} is read-only`, "Give yourself write access to add to it.");
    if (hasUnfinishedCommit(root)) return warn("a commit is unfinished", "Run `librarian status`, which settles it.");
    if (faulty.size > 0) {
      return warn(
        `${plural(faulty.size, "file")} in conflict or not as OKF requires`,
        "`librarian status` names them.",
      );
    }
    return { name, status: "ok", detail: `${plural(concepts, "concept")} in ${root}` };
  } catch (error) {
    return { name, status: "fail", detail: messageOf(error), remedy: "Set BUNDLE_ROOT to a folder that you can read." };
  } finally {
    indexer.close();
  }
}

/** Deletes the index if it is damaged, so that the next read rebuilds it. Returns whether it was. */
export function dropDamagedIndex(root: string, dryRun = false): boolean {
  if (indexCheck(root).status !== "fail") return false;
  const folder = `${root}${STATE}/cache`;
  const files = namesIn(folder).filter((name) => name.startsWith("index-"));
  if (!dryRun) for (const name of files) rmSync(`${folder}/${name}`, { force: true });
  return true;
}

function indexCheck(root: string): Check {
  const name = "index";
  const folder = `${root}${STATE}/cache`;
  const file = (isWritable(folder) ? namesIn(folder) : []).find((other) => /^index-.*\.sqlite$/.test(other));
  if (!file) return { name, status: "ok", detail: "built at first use" };
  // With no other reader, opening a WAL database the usual way would create files beside it.
  const options = existsSync(`${folder}/${file}-shm`) ? "mode=ro" : "immutable=1";
  try {
    using db = new Database(
      `${Bun.pathToFileURL(`${folder}/${file}`)}?${options}`,
      sqlite.SQLITE_OPEN_READONLY | sqlite.SQLITE_OPEN_URI,
    );
    const verdict = db.query("PRAGMA quick_check(1)").values()[0]?.[0];
    if (verdict !== "ok") throw new Error(String(verdict));
    return { name, status: "ok", detail: "intact" };
  } catch (error) {
    if (isBusy(error)) return { name, status: "ok", detail: "in use by another process" };
    const remedy = `Run \`librarian integrate\`, or delete ${folder}: it is rebuilt from the files.`;
    return { name, status: "fail", detail: `damaged (${messageOf(error)})`, remedy };
  }
}
