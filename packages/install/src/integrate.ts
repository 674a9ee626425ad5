import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { applyEdit, type FileEdit, type Registrable } from "@librarian/clients/edit";
import { HarnessError } from "@librarian/harness";
import { BACKEND_NAMES, hasProfile, profileFolders } from "@librarian/harness/backends";
import { installedHarnesses } from "./harnesses.ts";
import { type Ledger, missingFolders, pruneFolders, readLedger, writeLedger } from "./ledger.ts";
import { commandPart } from "./parts/command.ts";
import { settingsPart } from "./parts/settings.ts";
import { clientParts, harnessParts } from "./parts/survey.ts";
import { makeHome, type Values } from "./settings-file.ts";
import type { Installation, Outcome, Part, Plan } from "./types.ts";

export interface IntegrateOptions {
  /** Clients to register with, besides those that were asked for before. With `remove`, the only ones to leave. */
  clients?: Registrable[];
  /** Settings to store as well. */
  settings?: Values;
  /** Also make the `librarian` command. */
  command?: boolean;
  dryRun?: boolean;
  remove?: boolean;
  force?: boolean;
}

export interface Integration {
  outcomes: Outcome[];
  /** The folder that holds the changed files as they were, if there are any. */
  backups?: string;
  /** Worker profiles that stay after a removal, because their harness has put files of its own there. */
  leftOver: string[];
}

/** Brings every part into order, or takes every part out. A part that fails is left as it is, and the rest go on. */
export function integrate(installation: Installation, options: IntegrateOptions = {}): Integration {
  const { home, host } = installation;
  const { clients = [], dryRun = false, remove = false, force = false } = options;
  const ledger = readLedger(home);
  const ownership = { ledger, force };
  const backups = join(home, "backups", new Date().toISOString().replace(/[:.]/g, "-"));
  if (!dryRun && !remove) makeHome(home);

  const carryOut = (part: Part): Outcome => {
    try {
      const plan: Partial<Plan> & Pick<Plan, "edits"> = remove ? { edits: part.removal() } : part.plan();
      if (!dryRun) {
        for (const edit of plan.edits) apply(edit, ledger, backups);
        record(ledger, part, plan, remove);
        writeLedger(home, ledger);
        if (plan.isFirstHalf) {
          const rest = carryOut(part);
          if (rest.result === "failed") return rest;
          if (rest.result === "changed") return { ...rest, edits: [...plan.edits, ...rest.edits] };
        }
      }
      if (plan.edits.length === 0) return { name: part.name, result: "unchanged" };
      return { name: part.name, result: "changed", edits: plan.edits, advice: plan.advice };
    } catch (error) {
      return { name: part.name, result: "failed", message: refusal(part, error) };
    }
  };

  // The settings go first, since they decide what a registration says.
  const settings = carryOut(settingsPart(installation, options.settings));
  if (settings.result === "failed") return { outcomes: [settings], leftOver: [] };
  const onlyClients = remove && clients.length > 0;
  const harnesses = remove ? BACKEND_NAMES : installedHarnesses(installation);
  const backends = onlyClients ? [] : harnesses.filter(hasProfile);
  const command = commandPart(installation);
  const parts = [
    ...(!onlyClients && (options.command || command.file in ledger.files) ? [command] : []),
    ...backends.flatMap((backend) => harnessParts(installation, backend, ownership)),
    ...clientParts(installation, clients, ownership).filter(
      ({ client }) => !onlyClients || clients.includes(client as Registrable),
    ),
  ];
  const outcomes = [settings, ...parts.map(carryOut)];

  if (!dryRun) writeLedger(home, { ...ledger, folders: pruneFolders(ledger.folders) });
  const workers = remove && !dryRun ? backends.map((backend) => profileFolders(backend, host).worker) : [];
  return {
    outcomes,
    backups: existsSync(backups) ? backups : undefined,
    leftOver: workers.filter((folder) => ledger.folders.includes(folder) && existsSync(folder)),
  };
}

/** Why a part was left alone, and what to do. Anything else that was thrown is a fault of ours. */
export function refusal(part: Part, error: unknown): string {
  if (error instanceof HarnessError) return error.message;
  if (!(error instanceof UserError)) throw error;
  return `${part.file} is left as it is: ${error.message}.`;
}

function apply(edit: FileEdit, ledger: Ledger, backups: string): void {
  const made = edit.after ? missingFolders(edit.file) : [];
  applyEdit(edit, backups);
  ledger.folders.push(...made);
  // An empty `skills/librarian/` would be a broken skill, whoever made the folder.
  if (!edit.after && edit.file.endsWith("/SKILL.md")) pruneFolders([dirname(edit.file)]);
}

function record(ledger: Ledger, { client, file }: Part, { claim }: Partial<Plan>, remove: boolean): void {
  if (remove) {
    delete ledger.files[file];
    if (client) delete ledger.clients[client];
    return;
  }
  if (claim) ledger.files[file] = { scaffold: claim.scaffold ?? ledger.files[file]?.scaffold };
  if (client) ledger.clients[client] = file;
}
