import { UserError } from "@librarian/base/errors";
import { oneLine, plural } from "@librarian/base/text";
import { periodOf } from "@librarian/bundle";
import { projectOf } from "@librarian/memory/project";
import type { Command } from "commander";
import { textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { conversationsOf, dreamsOf, whyNotLearning } from "../conversations.ts";

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("conversations")
    .description("search your past conversations with coding agents")
    .command("search [words...]")
    .description("find turns, with no model; with no words, the newest")
    .option("-n, --limit <count>", "how many", wholeNumber(1), 8)
    .option("--since <day>", "only turns of this day or later, such as 2026-03-31")
    .option("--until <day>", "only turns of this day or earlier")
    .option("--only-project", "only this project's conversations")
    .option("--project <name>", "the project that is meant (default: this Git repository)")
    .action(async (words: string[], { limit, onlyProject, ...options }) => {
      const app = cli.app();
      const project = options.project ?? projectOf(app.cwd, app.settings.HOME);
      const request = { query: await textOf(words), limit, project, onlyProject, period: periodOf(options) };
      const conversations = await app.get(conversationsOf);
      cli.progress("Reading what is new in the transcripts");
      const reply = await conversations.search(request);
      cli.print(reply, reply.text);
    });

  program
    .command("learn")
    .description("have a worker propose lessons from past conversations, for you to review")
    .option("--dry-run", "only print the excerpts that it would be shown")
    .action(async ({ dryRun }) => {
      const app = cli.appOnExistingBundle();
      const refusal = whyNotLearning(app);
      if (refusal) throw new UserError(refusal);
      const dreams = await app.get(dreamsOf);
      if (dryRun) {
        const { batch, more } = await dreams.previewLearning();
        const lines = batch.map(({ path, kind, text }) => `${path} (${kind}): ${oneLine(text)}`);
        const total = `A worker would see ${plural(batch.length, "excerpt")}, and ${more} more would wait.`;
        return cli.print({ excerpts: batch, more }, [...lines, total].join("\n"));
      }
      cli.progress("Looking for lessons");
      const { proposal, ...outcome } = await dreams.learn();
      const lines = proposal
        ? [proposal.summary, ...proposal.paths, ...proposal.reasons, "Review it under Dreams in `librarian web`."]
        : [outcome.reason];
      cli.print({ ...outcome, proposalId: proposal?.id, paths: proposal?.paths }, lines.join("\n"));
      if (outcome.error) process.exitCode = 1;
    });
}
