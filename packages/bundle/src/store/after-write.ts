import { messageOf } from "@librarian/base/errors";
import { pruneHistory } from "../changes/history.ts";
import { ignoredByGit, ignoredWarning } from "../git/ignored.ts";
import { isInbox } from "../paths.ts";
import { removeUnusedPayloads } from "../proposals/unused-payloads.ts";
import type { Change, ChangeHeader, Content } from "../types.ts";
import type { Folder } from "./folder.ts";

/** History is pruned at a process's first commit, then once in this many, and after each large edit. */
const COMMITS_PER_PRUNING = 100;
const LARGE_EDIT_BYTES = 100_000;
/** A reply names this many of the new files that Git ignores. Status lists them all. */
const MAX_IGNORED_WARNINGS = 5;

/** The steps that follow a saved change: indexing, pruning history, the Git commit, and a look for ignored files. */
export class AfterWrite {
  private commits = 0;

  constructor(private readonly now: () => Date) {}

  /** `paths` are the files that were written. Returns the warnings for the change's author. */
  async run(folder: Folder, change: Change<Content>, header: ChangeHeader, paths: string[]): Promise<string[]> {
    const indexing = await warnOnFailure("the index was not updated", () => folder.indexer.refresh(paths));
    const pruning = await warnOnFailure("history was not pruned", () => this.pruneIfDue(folder.stateRoot, change));
    const committing = folder.autocommit && paths.length > 0 ? await folder.autocommit.add(header.summary, paths) : [];
    const ignored = await warnOfIgnored(folder, header);
    return [...indexing, ...pruning, ...committing, ...ignored];
  }

  private pruneIfDue(stateRoot: string, { edits }: Change<Content>): void {
    const large = edits.some(({ before, after }) => (before?.length ?? 0) + (after?.length ?? 0) > LARGE_EDIT_BYTES);
    const isDue = large || this.commits % COMMITS_PER_PRUNING === 0;
    this.commits++;
    if (!isDue) return;
    const freedPayloads = pruneHistory(stateRoot, this.now(), large);
    if (freedPayloads) removeUnusedPayloads(stateRoot);
  }
}

async function warnOnFailure(failure: string, step: () => unknown): Promise<string[]> {
  try {
    await step();
    return [];
  } catch (error) {
    return [`The change is saved, but ${failure}: ${messageOf(error)}`];
  }
}

async function warnOfIgnored({ git, root }: Folder, { files }: ChangeHeader): Promise<string[]> {
  const created = files.flatMap(({ path, action }) => (action === "create" && !isInbox(path) ? [path] : []));
  const ignored = await ignoredByGit(git, root, created);
  return ignored.slice(0, MAX_IGNORED_WARNINGS).map(ignoredWarning);
}
