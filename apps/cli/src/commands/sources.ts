import { UserError } from "@librarian/base/errors";
import { attest, awaitsReview, describeQueue, describeReview, hashOnDisk, summaryOf } from "@librarian/capabilities";
import {
  declareSource,
  describeHealth,
  describeSync,
  installedSource,
  sourceAt,
  sourceHealth,
  syncSources,
} from "@librarian/capabilities/sources";
import { type Command, Option } from "commander";
import { repeated } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { capabilitiesOf } from "../features/capabilities.ts";

export function addCommands(program: Command, cli: Cli): void {
  sourceCommands(program.command("sources").description("declare and sync the places that skills come from"), cli);
  reviewCommand(
    program.command("review [id]").description("list imported skills that wait for review, or attest one"),
    cli,
  );
}

function sourceCommands(command: Command, cli: Cli): void {
  command
    .command("list", { isDefault: true })
    .description("list the sources and their health")
    .action(async () => {
      const { options, catalog } = await cli.app().get(capabilitiesOf);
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
      const app = cli.app();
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
      const { options } = await cli.app().get(capabilitiesOf);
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
      const { catalog } = await cli.app().get(capabilitiesOf);
      if (id === undefined) {
        if (reviewer !== undefined)
          throw new UserError("Name the capability: `librarian review <id> --reviewer <name>`.");
        const queue = catalog.all().filter(awaitsReview);
        return cli.print(queue.map(summaryOf), describeQueue(queue));
      }
      const capability = catalog.get(id);
      const current = hashOnDisk(capability);
      if (reviewer === undefined) {
        return cli.print({ ...summaryOf(capability), hash: current }, describeReview(capability, current));
      }
      const attestation = attest(capability, reviewer, hash ?? current);
      cli.print(attestation, `Reviewed ${capability.id} at ${current}. Any change to its files asks for a new review.`);
    });
}
