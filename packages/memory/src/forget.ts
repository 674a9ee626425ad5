import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { KnowledgeBase } from "@librarian/bundle";
import {
  type Eraser,
  namesAny,
  type Purged,
  type PurgedCheckouts,
  type PurgedText,
  purge,
  purgeShared,
  purgeText,
  purgeTextInCheckouts,
} from "@librarian/bundle/forgetting";
import { isRepoPath, toRepoPath } from "@librarian/bundle/team";
import { joinLines } from "./input.ts";
import { purgeUsage } from "./recall/usage-log.ts";
import { purgeTraces } from "./trace.ts";
import type { Reply } from "./types.ts";

export interface ForgetReply extends Reply, Purged, PurgedCheckouts {
  traces: number;
  /** The Git commits that still hold it. */
  gitCommits: string[];
}

export interface ForgetTextReply extends Reply, PurgedText, PurgedCheckouts {
  traces: number;
}

/** The index of past conversations. Each method returns whether there was one. */
export interface PastConversations {
  forgetNote(body: string): Promise<boolean>;
  forgetText(text: string): Promise<boolean>;
}

const NO_CHECKOUTS = { changes: 0, teamFiles: [], warnings: [], copies: [] };

const TRANSCRIPTS_NOTICE =
  "Turns that say it are left out of the conversation index from now on. Your clients' own transcripts still hold them.";

/** Removes a concept from everything that Librarian keeps, and says what others still hold. */
export async function forget(
  kb: KnowledgeBase,
  input: string,
  conversations?: PastConversations,
): Promise<ForgetReply> {
  if (kb.team || isRepoPath(input)) {
    throw new UserError(
      "A team note lives on in Git, so it cannot be forgotten here. Delete its file, then purge its words with `librarian forget --text`.",
    );
  }
  const concept = kb.read(input);
  const wasIndexed = concept !== null && (await conversations?.forgetNote(concept.body));
  const purged = await purge(kb, input);
  const { path, paths, deleted, proposals, linkedFrom, waitingNotes } = purged;
  const { copies, ...inCheckouts } = kb.home ? await purgeShared(kb.home, paths) : NO_CHECKOUTS;
  const { changes, teamFiles, warnings } = together(purged, inCheckouts);
  const traces = purgeTraces(kb.root, (text) => namesAny(text, [...paths, ...copies]));
  purgeUsage(kb.root, (logged) => [...paths, ...copies.map(toRepoPath)].includes(logged));
  const log = ["log", "--all", "--format=%h"];
  const logged = await kb.git.ask([...log, "--", ...paths.map((name) => name.slice(1))]);
  const renamed = await kb.git.ask([...log, "--follow", "--", path.slice(1)]);
  const gitCommits = [...new Set(`${logged ?? ""}\n${renamed ?? ""}`.split("\n").filter(Boolean))];
  const text = joinLines(
    `${deleted ? "Deleted" : "Purged"} ${path}: gone from ${plural(changes, "change")}, ${plural(proposals, "proposal")}, ${plural(traces, "trace")}, log.md and the caches.`,
    linkedFrom.length > 0 && `Still linked from ${linkedFrom.join(", ")}. Check what those say of it.`,
    waitingNotes.length > 0 && `Back in the inbox, and left there: ${listed(waitingNotes)}. Forget that too.`,
    wasIndexed && TRANSCRIPTS_NOTICE,
    gitNotice(gitCommits, logged !== undefined),
    copies.length > 0 &&
      "It was also shared with a team. If it was committed there, that repository's history keeps it.",
    teamNotice(teamFiles),
    await clonesNotice(kb),
    ...warnings,
  );
  return { text, ...purged, changes, teamFiles, warnings, traces, gitCommits };
}

/** Removes a piece of text from everything that Librarian keeps, and says what may still hold it. */
export async function forgetText(
  kb: KnowledgeBase,
  eraser: Eraser,
  conversations?: PastConversations,
): Promise<ForgetTextReply> {
  const wasIndexed = await conversations?.forgetText(eraser.phrase);
  const purged = await purgeText(kb, eraser);
  const { files, proposals, attachments, unread } = purged;
  const inCheckouts = kb.home ? await purgeTextInCheckouts(kb.home, eraser) : NO_CHECKOUTS;
  const { changes, teamFiles, warnings } = together(purged, inCheckouts);
  const traces = purgeTraces(kb.root, (text) => eraser.isIn(text));
  purgeUsage(kb.root, (path) => eraser.isIn(path));
  const hasCommits = (await kb.git.ask(["rev-parse", "--verify", "HEAD"])) !== undefined;
  const text = joinLines(
    files.length + changes + proposals + traces + teamFiles.length === 0
      ? "No note, change, proposal or trace holds that text. Check its wording with `librarian search`."
      : `Gone from ${plural(files.length, "file")}, ${plural(changes, "change")}, ${plural(proposals, "proposal")}, ${plural(traces, "trace")} and the caches. The same fact in other words stays.`,
    files.length > 0 && `It now reads "(forgotten)" in ${listed(files)}.`,
    attachments.length > 0 && `Still in ${listed(attachments)}: only Markdown is edited.`,
    teamNotice(teamFiles),
    unread.length > 0 && `Not searched: ${listed(unread)}.`,
    wasIndexed && TRANSCRIPTS_NOTICE,
    hasCommits && "Git commits that hold it keep it, as does every clone. Only rewriting that history removes it.",
    await clonesNotice(kb),
    ...warnings,
  );
  return { text, ...purged, changes, teamFiles, warnings, traces };
}

function together(personal: Purged | PurgedText, { changes, teamFiles, warnings }: PurgedCheckouts): PurgedCheckouts {
  return { changes: personal.changes + changes, teamFiles, warnings: [...personal.warnings, ...warnings] };
}

function teamNotice(files: string[]): string | undefined {
  if (files.length === 0) return undefined;
  return `Still in a team's checkout, where searches find it: ${listed(files)}. Take it out there, then run \`librarian forget --text\` with its words. Commits that hold it keep it.`;
}

async function clonesNotice(kb: KnowledgeBase): Promise<string | undefined> {
  if (!(await kb.git.ask(["remote"]))) return undefined;
  return "Each other clone has its own history, proposals and traces. Run this command there too, after `librarian sync`.";
}

function listed(paths: string[]): string {
  return paths.slice(0, 10).join(", ") + (paths.length > 10 ? ` and ${paths.length - 10} more` : "");
}

function gitNotice(commits: string[], hasRepository: boolean): string {
  if (commits.length === 0) return hasRepository ? "Git holds no copy." : "No Git repository was found here to check.";
  return `Git still holds it, with its lines in log.md and index.md, in ${plural(commits.length, "commit")} (${commits.slice(0, 10).join(", ")}), as does every clone. Only rewriting that history removes it.`;
}
