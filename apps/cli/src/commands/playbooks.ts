import type { Playbooks } from "@librarian/playbooks";
import type { Command } from "commander";
import type { Cli } from "../cli.ts";
import { playbooksOf } from "../features/playbooks.ts";

export function addCommands(program: Command, cli: Cli): void {
  const open = async (): Promise<{ playbooks: Playbooks; project: string }> => {
    const app = cli.app();
    return { playbooks: await app.get(playbooksOf), project: app.projectFolder };
  };

  program
    .command("list")
    .description("list the known MCP servers")
    .option("--category <name>", "only this category")
    .action(async ({ category }) => {
      const { playbooks, project } = await open();
      const text = await playbooks.list(category, project);
      cli.print(await playbooks.summaries(category, project), text);
    });

  program
    .command("print <server>")
    .description("print an MCP server's playbook")
    .option("--topic <name>", "a topic or a tool in full; `manifest` gives the TOML")
    .action(async (server: string, { topic }) => {
      const { playbooks, project } = await open();
      const text = (await playbooks.help(server, topic, project)).trimEnd();
      cli.print({ server, topic, text }, text);
    });

  program
    .command("refresh [server]")
    .description("probe the configured MCP servers for their tools")
    .option("--server <name>", "only this server")
    .action(async (named: string | undefined, { server = named }) => {
      const { playbooks, project } = await open();
      cli.progress("Probing…");
      const { outcomes, unreadable, text } = await playbooks.refresh(server, { project });
      cli.print({ outcomes, unreadable }, text);
      // One broken server among many is news; the one that was asked for is a failure.
      if (server && outcomes.some(({ state }) => state === "failed")) process.exitCode = 1;
    });

  program
    .command("compact <server>")
    .description("propose to drop an MCP server's duplicate and superseded notes")
    .action(async (server: string) => {
      const { playbooks } = await open();
      const proposal = await playbooks.compact(server);
      if (!proposal) return cli.print({ ran: false }, `No note on ${server} is a duplicate or superseded.`);
      const next = `Nothing has changed yet. Review proposal ${proposal.id} under Dreams in the web UI (\`librarian web\`).`;
      cli.print(
        { ran: true, proposal },
        [`${proposal.summary}:`, ...proposal.reasons.map((why) => `  ${why}`), next].join("\n"),
      );
    });
}
