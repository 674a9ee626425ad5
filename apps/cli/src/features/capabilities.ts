import { UserError } from "@librarian/base/errors";
import type { Capabilities } from "@librarian/capabilities";
import { capabilitiesToolset } from "@librarian/mcp/capabilities";
import { type Command, Option } from "commander";
import type { Service } from "../app.ts";
import { repeated, textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import type { Feature } from "../feature.ts";
import { meaningOf } from "../meaning.ts";

const shelf = (): Promise<typeof import("@librarian/capabilities")> => import("@librarian/capabilities");
const syncing = (): Promise<typeof import("@librarian/capabilities/sources")> =>
  import("@librarian/capabilities/sources");

export const capabilitiesOf: Service<Capabilities> = async (app) => {
  const { LIBRARIAN_CATALOG: root, LIBRARIAN_HOME: home, HOME, env } = app.settings;
  const [{ Capabilities }, meaning] = await Promise.all([shelf(), app.get(meaningOf)]);
  return new Capabilities({ root, home, env: { ...env, HOME }, meaning });
};

export const capabilities: Feature = {
  toolset: (app) => capabilitiesToolset(() => app.get(capabilitiesOf), app.settings.LIBRARIAN_CATALOG),
  checks: async (app) => (await shelf()).capabilityChecks(await app.get(capabilitiesOf)),
  routes: async (app) =>
    (await import("@librarian/web/routes/capabilities")).capabilityRoutes(() => app.get(capabilitiesOf)),
  commands(program, cli) {
    catalogCommands(program.command("capabilities").description("list, search and read skills"), cli);
    sourceCommands(program.command("sources").description("declare and sync the places that skills come from"), cli);
    reviewCommand(
      program.command("review [id]").description("list imported skills that wait for review, or attest one"),
      cli,
    );
  },
};

function catalogCommands(command: Command, cli: Cli): void {
  const open = (): Promise<Capabilities> => cli.app().get(capabilitiesOf);
  const show = async (text: string, result: unknown = { text }) => cli.print(result, (await shelf()).printable(text));
  command
    .command("list", { isDefault: true })
    .description("list every capability")
    .action(async () => {
      const [{ listCapabilities, summaryOf }, all] = [await shelf(), (await open()).catalog.all()];
      await show(listCapabilities(all), all.map(summaryOf));
    });
  command
    .command("search <words...>")
    .description("find capabilities")
    .option("-n, --limit <count>", "how many", wholeNumber(1))
    .option("--diagnostic", "explain the scores")
    .action(async (words: string[], options) => {
      await show(await (await open()).search({ query: await textOf(words), ...options }));
    });
  command
    .command("resolve <task...>")
    .description("show what an agent would be given for a task")
    .action(async (words: string[]) => {
      const resolution = await (await open()).resolve({ task: await textOf(words) });
      cli.print(resolution, JSON.stringify(resolution, null, 2));
    });
  command
    .command("info <id> [path]")
    .description("show a capability's origin and files, or one file's outline")
    .action(async (id: string, path?: string) => {
      await show(await (await shelf()).capabilityInfo((await open()).catalog.get(id), { path }));
    });
  command
    .command("load <id> [path]")
    .description("print a capability's text, or one file of it")
    .option("--heading <heading>", "only this section, with its subsections")
    .option("--offset <characters>", "where to continue", wholeNumber(0))
    .action(async (id: string, path: string | undefined, options) => {
      const request = { path, characters: Infinity, ...options };
      await show((await shelf()).loadCapability((await open()).catalog.get(id), request));
    });
  command
    .command("upstreams")
    .description("ask each upstream MCP server for its tools")
    .action(async () => {
      const { upstreams } = await open();
      const states = await upstreams.status({ force: true });
      cli.print(states, (await shelf()).describeUpstreams(states, upstreams.timing));
    });
}

function sourceCommands(command: Command, cli: Cli): void {
  command
    .command("list", { isDefault: true })
    .description("list the sources and their health")
    .action(async () => {
      const [{ sourceHealth, describeHealth }, { options, catalog }] = [
        await syncing(),
        await cli.app().get(capabilitiesOf),
      ];
      const health = sourceHealth(options, catalog.all());
      cli.print(health, describeHealth(health));
    });
  command
    .command("add [address]")
    .description("declare a source: owner/name, a Git URL, a local repository or a folder")
    .option("--installed", "the skill folders of your MCP clients, instead of an address")
    .option("--id <id>", "its name")
    .option("--namespace <name>", "the prefix of its capabilities' ids")
    .option("--ref <ref>", "a branch, tag or commit")
    .option("--root <folder>", "scan only this folder (repeatable)", repeated)
    .option("--include <slug>", "import only this skill (repeatable)", repeated)
    .addOption(new Option("--update <policy>", "what a bare sync --apply takes").choices(["manual", "review", "auto"]))
    .action(async (address: string | undefined, { installed, root, ...fields }) => {
      if (!address === !installed) throw new UserError("Give an address, or --installed, but not both.");
      const [app, { declareSource, installedSource, sourceAt }] = [cli.app(), await syncing()];
      const found = address ? sourceAt(address, app.cwd) : await installedSource(app.settings.HOME, app.settings.env);
      const source = { ...found, ...fields, ...(root && { roots: root }) };
      const file = declareSource(app.settings.LIBRARIAN_CATALOG, source);
      const next = `\`librarian sources sync ${source.id}\` shows what it offers; add --apply to import that.`;
      cli.print({ file, source }, `Declared ${file} (${source.type}).\n${next}`);
    });
  command
    .command("sync [source-or-capability...]")
    .description("report what the sources offer; with --apply, import it")
    .option("--apply", "import what the update policies allow, or all that you name")
    .action(async (targets: string[], { apply }) => {
      const [{ syncSources, describeSync }, { options }] = [await syncing(), await cli.app().get(capabilitiesOf)];
      const report = await syncSources(options, { apply, targets, onSource: (id) => cli.progress(`Checking ${id}`) });
      cli.print(report, describeSync(report));
      if (!report.ok) process.exitCode = 1;
    });
}

function reviewCommand(command: Command, cli: Cli): void {
  command
    .option("--reviewer <name>", "attest, in this name, that you have read its files")
    .option("--hash <hash>", "attest only if the files still have this hash")
    .action(async (id: string | undefined, { reviewer, hash }) => {
      const [{ catalog }, review] = [await cli.app().get(capabilitiesOf), await shelf()];
      if (id === undefined) {
        if (reviewer !== undefined)
          throw new UserError("Name the capability: `librarian review <id> --reviewer <name>`.");
        const queue = catalog.all().filter(review.awaitsReview);
        return cli.print(queue.map(review.summaryOf), review.describeQueue(queue));
      }
      const capability = catalog.get(id);
      const current = review.hashOnDisk(capability);
      if (reviewer === undefined) {
        return cli.print(
          { ...review.summaryOf(capability), hash: current },
          review.describeReview(capability, current),
        );
      }
      const attestation = review.attest(capability, reviewer, hash ?? current);
      cli.print(attestation, `Reviewed ${capability.id} at ${current}. Any change to its files asks for a new review.`);
    });
}
