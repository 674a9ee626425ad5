import { playbooksToolset } from "@librarian/mcp/playbooks";
import type { Playbooks } from "@librarian/playbooks";
import type { App, Service } from "../app.ts";
import type { Feature } from "../feature.ts";
import { meaningOf } from "../meaning.ts";

/** One for the process, whatever the transport: it holds the confirm tokens and the probes under way. */
export const playbooksOf: Service<Playbooks> = async (app) => {
  const probeTimeoutMs = app.settings.LIBRARIAN_PROBE_TIMEOUT;
  const [{ Playbooks }, kb, meaning] = await Promise.all([
    import("@librarian/playbooks"),
    app.kb(),
    app.get(meaningOf),
  ]);
  return new Playbooks({
    kb,
    machine: machineOf(app),
    actor: app.actor,
    probeTimeoutMs,
    meaning,
  });
};

const machineOf = ({ settings }: App) => ({ home: settings.HOME, env: settings.env, platform: process.platform });
const projectOf = (app: App): string => app.settings.env.CLAUDE_PROJECT_DIR ?? app.cwd;

export const playbooks: Feature = {
  toolset: (app) => playbooksToolset(() => app.get(playbooksOf)),

  routes: async (app) => (await import("@librarian/web/routes/servers")).serverRoutes(() => app.get(playbooksOf)),

  async checks(app) {
    const { checkPlaybooks } = await import("@librarian/playbooks");
    return checkPlaybooks(app.settings.BUNDLE_ROOT, { ...machineOf(app), project: projectOf(app) });
  },

  commands(program, cli) {
    const open = async () => {
      const app = cli.app();
      return { shelf: await app.get(playbooksOf), project: projectOf(app) };
    };

    program
      .command("list")
      .description("list the known MCP servers")
      .option("--category <name>", "only this category")
      .action(async ({ category }) => {
        const { shelf, project } = await open();
        const text = await shelf.list(category, project);
        cli.print(await shelf.summaries(category, project), text);
      });

    program
      .command("print <server>")
      .description("print an MCP server's playbook")
      .option("--topic <name>", "a topic or a tool in full; `manifest` gives the TOML")
      .action(async (server: string, { topic }) => {
        const { shelf, project } = await open();
        const text = (await shelf.help(server, topic, project)).trimEnd();
        cli.print({ server, topic, text }, text);
      });

    program
      .command("refresh [server]")
      .description("probe the configured MCP servers for their tools")
      .option("--server <name>", "only this server")
      .action(async (named: string | undefined, { server = named }) => {
        const { shelf, project } = await open();
        cli.progress("Probing…");
        const { outcomes, unreadable, text } = await shelf.refresh(server, { project });
        cli.print({ outcomes, unreadable }, text);
        // One broken server among many is news; the one that was asked for is a failure.
        if (server && outcomes.some(({ state }) => state === "failed")) process.exitCode = 1;
      });

    program
      .command("compact <server>")
      .description("propose to drop an MCP server's duplicate and superseded notes")
      .action(async (server: string) => {
        const proposal = await (await open()).shelf.compact(server);
        if (!proposal) return cli.print({ ran: false }, `No note on ${server} is a duplicate or superseded.`);
        const next = `Nothing has changed yet. Review proposal ${proposal.id} under Dreams in the web UI (\`librarian web\`).`;
        cli.print(
          { ran: true, proposal },
          [`${proposal.summary}:`, ...proposal.reasons.map((why) => `  ${why}`), next].join("\n"),
        );
      });
  },
};
