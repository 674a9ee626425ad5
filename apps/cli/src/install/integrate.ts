import { forTerminal } from "@librarian/base/terminal-text";
import { dropDamagedIndex } from "@librarian/bundle/checks";
import { BACKEND_NAMES, backendTitles, hasProfile, isAutomatic } from "@librarian/harness/backends";
import {
  backendOffer,
  closePrivateState,
  diffOf,
  genericEntry,
  type Installation,
  type IntegrateOptions,
  type Integration,
  installedHarnesses,
  integrate,
  loginChecks,
  type Outcome,
  REGISTRABLE,
  type Registrable,
} from "@librarian/install";
import { CommanderError } from "commander";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import { openInstallation, withTilde } from "./installation.ts";

export interface IntegrateFlags {
  client?: string[];
  hooks?: boolean;
  dryRun?: boolean;
  remove?: boolean;
  force?: boolean;
  print?: boolean;
}

export async function integrateCommand(cli: Cli, { client, print, ...flags }: IntegrateFlags): Promise<void> {
  const { app, installation } = await openInstallation(cli);
  if (print) {
    printEntries(cli, app, installation);
    return;
  }
  const { json, lines, ok } = runIntegrate(app, installation, { ...flags, clients: clientsOf(client) });
  cli.print(json, withTilde(lines.join("\n"), app));
  if (!ok) process.exitCode = 1;
}

/** The entry over stdio goes to stdout alone, so that it can be saved as it is. The token itself is never printed. */
function printEntries(cli: Cli, { settings }: App, installation: Installation): void {
  const entry = genericEntry(installation);
  const headers = { Authorization: "Bearer <MCP_TOKEN>" };
  const http = { type: "http", url: `http://localhost:${settings.PORT}/mcp`, headers };
  cli.print({ ...entry, http }, JSON.stringify(entry, null, 2));
  if (cli.json) return;
  cli.warn(`\nFor a client over HTTP, run \`librarian web\` and use this, with the MCP_TOKEN from ${settings.file}:`);
  cli.warn(JSON.stringify({ mcpServers: { librarian: http } }, null, 2));
}

/** The clients that `--client` names, each alone or in a list with commas. */
export function clientsOf(given: string[] = []): Registrable[] {
  return given
    .flatMap((names) => names.split(","))
    .map((name) => {
      const client = REGISTRABLE.find((known) => known === name.trim().toLowerCase());
      if (client) return client;
      const harnesses = BACKEND_NAMES.filter(hasProfile);
      const isHarness = harnesses.some((backend) => backend === name.toLowerCase());
      const hint = isHarness ? `${backendTitles("and", harnesses)} need no --client.` : "For any other, see --print.";
      console.error(forTerminal(`error: there is no client '${name}'. Choose from ${REGISTRABLE.join(", ")}. ${hint}`));
      throw new CommanderError(2, "librarian.unknownClient", name);
    });
}

/** Integrates, and words the result for a person and for `--json`. */
export function runIntegrate(app: App, installation: Installation, options: IntegrateOptions) {
  const { BUNDLE_ROOT } = app.settings;
  const closed = options.remove ? [] : closePrivateState(installation.home, BUNDLE_ROOT, options.dryRun);
  const integration = integrate(installation, options);
  if (closed.length > 0) {
    const advice = `Other accounts can no longer enter ${closed.join(", ")}.`;
    integration.outcomes.push({ name: "Private state", result: "changed", edits: [], advice });
  }
  if (!options.remove && dropDamagedIndex(BUNDLE_ROOT, options.dryRun)) {
    const advice = "It was damaged, and is built again from your files at its next use.";
    integration.outcomes.push({ name: "Search index", result: "changed", edits: [], advice });
  }
  const problems = options.remove ? [] : app.settings.problems.map(({ message }) => message);
  const ok = problems.length === 0 && integration.outcomes.every((outcome) => outcome.result !== "failed");
  const outcomes = integration.outcomes.map((outcome) => {
    if (outcome.result !== "changed") return outcome;
    const { edits, ...rest } = outcome;
    return { ...rest, files: edits.map((edit) => ({ file: edit.file, diff: diffOf(edit) })) };
  });
  const lines = [
    ...integration.outcomes.flatMap((outcome) => linesOf(outcome, options)),
    ...problems.map((problem) => `failed   Settings: ${problem}`),
    ...summary(installation, integration, options),
  ];
  return { ok, lines, json: { ok, dryRun: Boolean(options.dryRun), ...integration, outcomes, problems } };
}

function linesOf(outcome: Outcome, { dryRun, remove }: IntegrateOptions): string[] {
  if (outcome.result === "unchanged") return [];
  if (outcome.result === "failed") return [`failed   ${outcome.name}: ${outcome.message}`];
  if (dryRun) return [`# ${outcome.name}`, ...outcome.edits.map(diffOf), ""];
  const [first, ...more] = new Set(outcome.edits.map((edit) => edit.file));
  const files = first ? ` (${first}${more.length > 0 ? ` and ${more.length} more` : ""})` : "";
  const advice = outcome.advice ? [`         ${outcome.advice}`] : [];
  return [`${remove ? "removed" : "updated"}  ${outcome.name}${files}`, ...advice];
}

/** Says so if no harness runs workers, or if one's workers have no login. */
function workerNotices(installation: Installation): string[] {
  const harnesses = backendTitles("nor", BACKEND_NAMES.filter(isAutomatic));
  const none = `Found neither ${harnesses}. Librarian works without: queries return passages, and notes wait in inbox/.`;
  const offer = backendOffer(installation);
  if (offer) return [none, offer];
  if (installedHarnesses(installation).length === 0) return [none];
  return loginChecks(installation).map(({ name, detail, remedy }) => `${name}: ${detail}. ${remedy}`);
}

function summary(
  installation: Installation,
  { outcomes, backups, leftOver }: Integration,
  options: IntegrateOptions,
): string[] {
  const has = (result: Outcome["result"]) => outcomes.some((outcome) => outcome.result === result);
  const lines = leftOver.map((folder) => `${folder} stays, since its harness keeps logins or sessions there.`);
  if (backups) lines.push(`The files as they were are in ${backups}.`);
  if (!options.remove) lines.push(...workerNotices(installation));
  if (options.hooks && !outcomes.some(({ name }) => name.endsWith(": hooks"))) {
    lines.push("No connected client takes hooks. Add one with --client claude-code or --client codex.");
  }
  if (options.dryRun && has("changed")) lines.push("This was a dry run: nothing has changed.");
  else if (options.remove && has("changed")) lines.push("Your notes and settings stay.");
  if (has("failed")) lines.push("Correct what failed, then run this again.");
  else if (!has("changed")) lines.push(options.remove ? "There was nothing to remove." : "Nothing needed changing.");
  return lines;
}
