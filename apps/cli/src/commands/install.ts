import { BACKEND_NAMES, backendTitles, hasProfile } from "@librarian/harness/backends";
import { type Command, Option } from "commander";
import { repeated } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { doctor } from "../install/doctor.ts";
import { integrateCommand } from "../install/integrate.ts";
import { setup } from "../install/setup.ts";

const HARNESSES = backendTitles("and", BACKEND_NAMES.filter(hasProfile));
const CLIENTS = "claude-code, claude-desktop, codex, cursor, vscode, gemini or opencode";
const CLIENT = ["--client <name>", `also register with ${CLIENTS} (repeatable)`, repeated] as const;
const HOOKS = [
  "--hooks",
  "add the hooks that recall your notes, and let the reading tools and memory_add run unasked",
] as const;
const NO_HOOKS = ["--no-hooks", "take those hooks and permissions out"] as const;
const DRY_RUN = ["--dry-run", "show the changes as diffs, and make none"] as const;
const FORCE = [
  "--force",
  'replace a server, skill or profile of your own that is named "librarian", and switch Librarian on where it is off',
] as const;

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("setup")
    .description("choose the settings, and register with your harnesses and clients")
    .option("-y, --yes", "ask nothing, and take the defaults")
    .addOption(
      new Option("--backend <name>", "the harness for dreams and for other clients").choices([
        ...BACKEND_NAMES,
        "none",
      ]),
    )
    .option("--model <name>", "the workers' model (empty: the harness's own)")
    .option("--provider <name>", "that model's provider (empty: the harness's own)")
    .option(...CLIENT)
    .option(...HOOKS)
    .option(...NO_HOOKS)
    .option("--import", "stage the memory files that your clients keep, for your review")
    .option("--no-import", "do not offer that")
    .option("--embeddings", "install search by meaning")
    .option("--no-embeddings", "do not offer search by meaning")
    .option("--conversations", "index your clients' past conversations, on this machine")
    .option("--no-conversations", "do not")
    .option("--learn", "also show excerpts of them to a worker's model, which proposes lessons")
    .option("--no-learn", "do not")
    .option("--no-command", "do not add the `librarian` command to ~/.local/bin")
    .option(...DRY_RUN)
    .option(...FORCE)
    .action((_options, command) => setup(cli, command.optsWithGlobals()));

  program
    .command("integrate")
    .description(`register with ${HARNESSES}, and repair what doctor finds; asks nothing`)
    .option(...CLIENT)
    .option(...HOOKS)
    .option(...NO_HOOKS)
    .option(...DRY_RUN)
    .addOption(
      new Option("--remove", "take out what was put in: everywhere, or only from each --client").conflicts("hooks"),
    )
    .option(...FORCE)
    .addOption(
      new Option("--print", "only print the entry, for any other client").conflicts(["client", "remove", "hooks"]),
    )
    .action((options) => integrateCommand(cli, options));

  program
    .command("doctor")
    .description("check the installation; changes nothing and starts no agent")
    .option("--live", "also run one real worker turn, which calls your model")
    .addOption(new Option("--url [address]", "check a running service or Worker instead").conflicts("live"))
    .addOption(new Option("--preflight", "check what `librarian web` needs instead").conflicts(["live", "url"]))
    .action((options) => doctor(cli, options));
}
