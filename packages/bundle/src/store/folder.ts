import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { clearForeignState } from "../foreign-state.ts";
import { Autocommit } from "../git/autocommit.ts";
import { Git } from "../git/git.ts";
import { Indexer } from "../index/indexer.ts";
import type { Roots } from "../paths.ts";
import { Sources } from "../sources.ts";
import type { BundleOptions } from "../types.ts";

/** The parts of a bundle that are bound to its real folder. */
export interface Folder extends Roots {
  git: Git;
  sources: Sources;
  indexer: Indexer;
  autocommit?: Autocommit;
}

/** `onChange` is called after the folder's files may have changed. */
export function openFolder(root: string, options: BundleOptions, onChange: () => void): Folder {
  const { stateRoot = root, team } = options;
  clearForeignState(stateRoot);
  const { env = {}, autocommit, waitMs, ...context } = options.git ?? {};
  const git = new Git(root, env, context);
  const indexer = new Indexer(root, { ...options, onChange });
  const sources = new Sources(root, team?.checkout ?? options.checkout, team !== undefined);
  return {
    root,
    stateRoot,
    git,
    sources,
    indexer,
    autocommit: autocommit ? new Autocommit(root, git, waitMs) : undefined,
  };
}

/** The real path of a folder that may not exist yet. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}
