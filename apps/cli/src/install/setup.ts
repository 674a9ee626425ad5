import { mkdirSync } from "node:fs";
import { messageOf } from "@librarian/base/errors";
import { BACKENDS, hasProfile } from "@librarian/harness/backends";
import {
  type Answers,
  clientsWithoutHooks,
  clientTitle,
  type Installation,
  installedHarnesses,
  lacksCommand,
  settingsFor,
  unregisteredClients,
} from "@librarian/install";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import { hasMeaning, installMeaning } from "../features/meaning.ts";
import { importInstalled } from "./import-installed.ts";
import { importReport } from "./import-report.ts";
import { openInstallation, withTilde } from "./installation.ts";
import { clientsOf, type IntegrateFlags, runIntegrate } from "./integrate.ts";
import { type Choices, choose } from "./questions.ts";

interface SetupFlags extends Partial<Answers>, Pick<IntegrateFlags, "client" | "hooks" | "dryRun" | "force"> {
  yes?: boolean;
  import?: boolean;
  embeddings?: boolean;
  conversations?: boolean;
  learn?: boolean;
  command: boolean;
}

export async function setup(cli: Cli, { yes, client, dryRun, force, command, ...flags }: SetupFlags): Promise<void> {
  const present = await openInstallation(cli);
  const ask = !yes && !cli.json && Boolean(process.stdin.isTTY && process.stdout.isTTY);
  if (!yes && !ask) cli.warn("There is no terminal to ask on, so setup takes its flags and the defaults.");
  const bundle = flags.bundle === undefined ? undefined : present.app.settings.BUNDLE_ROOT;
  const given = { ...flags, bundle, clients: client && clientsOf(client) };
  const choices = await choose(present.app, present.installation, given, ask);

  const settings = { ...settingsFor(present.installation, choices), ...conversationSettings(choices) };
  const { app, installation } = await openInstallation(cli, settings);
  const { clients, hooks } = choices;
  const options = { settings, clients, hooks, command: command && lacksCommand(installation), dryRun, force };
  const { json, lines, ...result } = runIntegrate(app, installation, options);
  let { ok } = result;
  let imported: object | undefined;
  /** A step that fails is reported with the command that tries it again, and the others go on. */
  const attempt = async (name: string, again: string, step: () => Promise<void>): Promise<void> => {
    try {
      await step();
    } catch (error) {
      ok = false;
      json.problems.push(messageOf(error));
      lines.push(`failed   ${name}: ${messageOf(error)} To try again: ${again}`);
    }
  };
  if (!dryRun) {
    mkdirSync(choices.bundle, { recursive: true, mode: 0o700 });
    await attempt("Search by meaning", "librarian embeddings install", async () => {
      if (!choices.embeddings || (await hasMeaning(app))) return;
      const model = await installMeaning(app, cli.progress);
      lines.push(`Search by meaning uses ${model.name}.`);
    });
    await attempt("Import", "librarian import --installed", async () => {
      if (!choices.import) return;
      const report = importReport(await importInstalled(app));
      imported = report.json;
      lines.push(...report.lines);
    });
    lines.push("", ...nextSteps(app, installation, choices));
  }
  cli.print({ ...json, ok, imported }, withTilde(lines.join("\n"), app));
  if (!ok) process.exitCode = 1;
}

function conversationSettings({ conversations, learn }: Choices): Record<string, string> {
  const answers = Object.entries({ LIBRARIAN_CONVERSATIONS: conversations, LIBRARIAN_LEARN: learn });
  return Object.fromEntries(answers.filter(([, on]) => on !== undefined).map(([name, on]) => [name, String(on)]));
}

function nextSteps({ settings }: App, installation: Installation, { bundle, clients }: Choices): string[] {
  const harnesses = installedHarnesses(installation).filter(hasProfile);
  const agents = [...harnesses.map((backend) => BACKENDS[backend].title), ...clients.map(clientTitle)];
  const others = unregisteredClients(installation).map((client) => `--client ${client}`);
  const first =
    agents.length > 0
      ? [
          `Try this first. Start a new session of ${new Intl.ListFormat("en", { type: "disjunction" }).format(agents)} and say:`,
          "  Remember that we deploy on Tuesdays.",
          "Then, in another session, ask when you deploy.",
        ]
      : ["Try this first:", '  librarian add "We deploy on Tuesdays."', '  librarian query "When do we deploy?"'];
  return [
    `Your notes live in ${bundle}.`,
    ...first,
    "",
    "  librarian doctor   checks the installation",
    "  librarian web      shows your notes in a browser",
    ...(clientsWithoutHooks(installation).length > 0
      ? ["", "To have your notes arrive in conversations unasked: librarian integrate --hooks"]
      : []),
    "",
    `To search your past conversations: librarian ${settings.LIBRARIAN_CONVERSATIONS ? "conversations search" : "setup --conversations"}`,
    ...(settings.LIBRARIAN_CONVERSATIONS && settings.LIBRARIAN_LEARN
      ? ["To learn from them now: librarian learn"]
      : []),
    ...(others.length > 0
      ? ["", `To add the other clients on this machine: librarian integrate ${others.join(" ")}`]
      : []),
  ];
}
