import { userInfo } from "node:os";
import { UserError } from "@librarian/base/errors";
import { lineForTerminal } from "@librarian/base/terminal-text";
import { type ChangeHeader, type Committed, diffOf, undo } from "@librarian/bundle";
import { sync } from "@librarian/bundle/sync";
import { eraseWorkerConversations } from "@librarian/harness";
import { forget } from "@librarian/memory";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("history [path]")
    .description("show committed changes with their diffs, newest first")
    .option("-n, --limit <count>", "how many", wholeNumber(1), 10)
    .option("--no-diff", "leave the diffs out")
    .action(async (path: string | undefined, { limit, diff }) => {
      const kb = await cli.app().kb();
      await kb.recoverInterruptedCommit();
      const changes = kb.history({ path, limit }).map((header) => ({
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
      const kb = await cli.app().kb();
      const change = await undo(kb, id, `human:${userInfo().username}`);
      cli.print(change, printCommitted(change));
      await kb.saveOverview();
    });

  program
    .command("forget <path>")
    .description("delete a concept and purge it from history, proposals, traces and caches")
    .option("-y, --yes", "do not ask first")
    .action(async (path: string, { yes }) => {
      const app = cli.app();
      const kb = await app.kb();
      if (!yes && process.stdin.isTTY) {
        const { confirm } = await import("@clack/prompts");
        const agreed = await confirm({
          message: `Forget ${lineForTerminal(path)}? This cannot be undone.`,
          initialValue: false,
        });
        if (agreed !== true) throw new UserError("Nothing was forgotten.");
      }
      const reply = await forget(kb, path);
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
