import { userInfo } from "node:os";
import { UserError } from "@librarian/base/errors";
import { lineForTerminal } from "@librarian/base/terminal-text";
import { plural } from "@librarian/base/text";
import {
  type ChangeHeader,
  type Committed,
  conceptHistory,
  diffOf,
  type KnowledgeBase,
  locateConcept,
  undo,
} from "@librarian/bundle";
import { Eraser, filesHolding } from "@librarian/bundle/forgetting";
import { sync } from "@librarian/bundle/sync";
import { eraseWorkerConversations } from "@librarian/harness";
import { forget, forgetText, type PastConversations } from "@librarian/memory";
import type { Command } from "commander";
import { textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { conversationsOf } from "../conversations.ts";
import { notesAt } from "../team.ts";

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("history [path]")
    .description("show committed changes with their diffs, newest first")
    .option("-n, --limit <count>", "how many", wholeNumber(1), 10)
    .option("--no-diff", "leave the diffs out")
    .option("--team", "your own changes to this checkout's team notes")
    .action(async (given: string | undefined, { limit, diff, team }) => {
      const app = cli.app();
      const notes = await notesAt(app, app.cwd);
      const { kb, path } = team && !given ? { kb: notes.teamBase(), path: "" } : notes.locate(given ?? "");
      await kb.recoverInterruptedCommit();
      const headers = path
        ? [...conceptHistory(kb.stateRoot, locateConcept(kb.root, path)).take(limit)]
        : kb.history({ limit });
      const changes = headers.map((header) => ({
        ...header,
        diff: diff ? kb.change(header.id).edits.map(diffOf).join("") : undefined,
      }));
      const printed = changes.map((change) => `${printHeader(change)}\n${change.diff ?? printFiles(change)}`.trimEnd());
      cli.print(changes, printed.join("\n\n") || "No changes are on record.");
    });

  program
    .command("undo <id>")
    .description("reverse a change")
    .action(async (id: string) => {
      const app = cli.app();
      const { personal: kb, repo } = await notesAt(app, app.cwd);
      const isTeams = repo?.history({ limit: Number.POSITIVE_INFINITY }).some((change) => change.id === id);
      const change = await undo(repo && isTeams ? repo : kb, id, `human:${userInfo().username}`);
      cli.print(change, printCommitted(change));
      await kb.saveOverview();
    });

  program
    .command("forget [path]")
    .description("purge a concept, or a piece of text, from the notes, history, proposals, traces and caches")
    .option("--text <words>", "the text to purge, instead of a concept (- reads standard input)")
    .option("-y, --yes", "do not ask first")
    .action(async (path: string | undefined, { text, yes }) => {
      if ((path === undefined) === (text === undefined)) {
        throw new UserError('Give either the path of a concept or --text "the words", in quotes.');
      }
      const app = cli.app();
      const kb = await app.kb();
      const conversations = await app.get(conversationsOf);
      const reply = await (path === undefined
        ? askAndForgetText(kb, conversations, text, yes)
        : askAndForget(kb, conversations, path, yes));
      await eraseWorkerConversations({ ...app.settings, relay: app.installation.program("okf-relay") });
      cli.print(reply, reply.text);
    });

  program
    .command("sync")
    .description("share the bundle through its Git remote")
    .option("--use-repository", "agree, once, to commit and push the notes with the repository around the bundle")
    .action(async ({ useRepository }) => {
      const kb = await cli.app().kb();
      if (useRepository) await kb.git.allowRepository();
      const reply = await sync(kb, cli.progress);
      cli.print(reply, reply.text);
      if (reply.received > 0) await kb.saveOverview();
    });
}

async function askAndForget(
  kb: KnowledgeBase,
  conversations: PastConversations,
  path: string,
  yes: boolean,
): Promise<{ text: string }> {
  if (!yes && process.stdin.isTTY) await confirmForgetting(lineForTerminal(path));
  return forget(kb, path, conversations);
}

/** A text may be in more notes than the person thinks, so they see which, with or without a terminal. */
async function askAndForgetText(
  kb: KnowledgeBase,
  conversations: PastConversations,
  text: string,
  yes: boolean,
): Promise<{ text: string }> {
  const eraser = new Eraser(await textOf([text]));
  if (!yes) {
    const files = filesHolding(kb, eraser);
    const names = files.length > 0 ? ` (${lineForTerminal(files.slice(0, 20).join(", "))})` : "";
    const subject = `this text in ${plural(files.length, "file")}${names}, and in history, proposals and traces`;
    if (!process.stdin.isTTY) throw new UserError(`Nothing was forgotten. Add --yes to forget ${subject}.`);
    await confirmForgetting(subject);
  }
  return forgetText(kb, eraser, conversations);
}

/** Throws unless the person agrees. */
async function confirmForgetting(subject: string): Promise<void> {
  const { confirm } = await import("@clack/prompts");
  const agreed = await confirm({ message: `Forget ${subject}? This cannot be undone.`, initialValue: false });
  if (agreed !== true) throw new UserError("Nothing was forgotten.");
}

function printHeader({ id, at, actor, summary }: ChangeHeader): string {
  return `${id}  ${at}  ${actor}\n${summary}`;
}

function printFiles({ files }: ChangeHeader): string {
  return files.map(({ action, path }) => `  ${action} ${path}`).join("\n");
}

function printCommitted(change: Committed): string {
  if (change.files.length === 0) return "Nothing was left to undo.";
  return [printHeader(change), printFiles(change), ...change.warnings].join("\n");
}
