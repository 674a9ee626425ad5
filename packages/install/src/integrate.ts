import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { applyEdit, type FileEdit, type HookClient, type Registrable } from "@librarian/clients/edit";
import { HarnessError } from "@librarian/harness";
import { BACKEND_NAMES, hasProfile, profileFolders } from "@librarian/harness/backends";
import { commandComponent } from "./components/command.ts";
import { clientComponents, harnessComponents } from "./components/list.ts";
import { settingsComponent } from "./components/settings.ts";
import { installedHarnesses } from "./harnesses.ts";
import { type InstallRecord, missingFolders, pruneFolders, readRecord, writeRecord } from "./install-record.ts";
import { makeHome, type Values } from "./settings-file.ts";
import type { Component, Installation, Outcome, Plan } from "./types.ts";

export interface IntegrateOptions {
  /** Clients to register with, besides those that were asked for before. With `remove`, the only ones to unregister from. */
  clients?: Registrable[];
  /** Settings to store as well. */
  settings?: Values;
  /** Also make the `librarian` command. */
  command?: boolean;
  /** Add the hooks and allow rules to every connected client, or take them out. Undefined keeps what was agreed. */
  hooks?: boolean;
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

/** Installs or repairs every component, or removes them all. A component that fails is left as it is, and the rest go on. */
export function integrate(installation: Installation, options: IntegrateOptions = {}): Integration {
  const { home, host } = installation;
  const { clients = [], dryRun = false, remove = false, force = false } = options;
  const record = readRecord(home);
  const hooks = remove ? false : options.hooks;
  const ownership = { record, force, hooks };
  const backups = join(home, "backups", new Date().toISOString().replace(/[:.]/g, "-"));
  if (!dryRun && !remove) makeHome(home);

  const run = (component: Component): Outcome => {
    try {
      const plan: Partial<Plan> & Pick<Plan, "edits"> = remove ? { edits: component.removal() } : component.plan();
      if (!dryRun) {
        for (const edit of plan.edits) apply(edit, record, backups);
        if (remove) forget(record, component);
        else remember(record, component, plan);
        writeRecord(home, record);
        if (plan.planAgain) {
          const rest = run(component);
          if (rest.result === "failed") return rest;
          if (rest.result === "changed") return { ...rest, edits: [...plan.edits, ...rest.edits] };
        }
      }
      if (plan.edits.length === 0) return { name: component.name, result: "unchanged" };
      return { name: component.name, result: "changed", edits: plan.edits, advice: plan.advice };
    } catch (error) {
      return { name: component.name, result: "failed", message: failureMessage(component, error) };
    }
  };

  // The settings go first, since they decide what a registration says.
  const settings = run(settingsComponent(installation, options.settings));
  if (settings.result === "failed") return { outcomes: [settings], leftOver: [] };
  const onlyClients = remove && clients.length > 0;
  const harnesses = remove ? BACKEND_NAMES : installedHarnesses(installation);
  const backends = onlyClients ? [] : harnesses.filter(hasProfile);
  const command = commandComponent(installation);
  const components = [
    ...(!onlyClients && (options.command || command.file in record.files) ? [command] : []),
    ...backends.flatMap((backend) => harnessComponents(installation, backend, ownership)),
    ...clientComponents(installation, clients, ownership).filter(
      ({ client }) => !onlyClients || clients.includes(client as Registrable),
    ),
  ];
  // Hooks can share a file with a registration, which may have made that file, so they are removed first.
  const ordered = remove ? components.toSorted((a, b) => Number(!a.hooksOf) - Number(!b.hooksOf)) : components;
  const registered = { ...record.clients };
  const results = ordered.map(run);
  const outcomes = [settings, ...results];
  for (const [index, { client }] of ordered.entries()) {
    // A client stays on record until all of ours is gone from it, so that the next removal finds the rest.
    if (remove && client && registered[client] && results[index]?.result === "failed")
      record.clients[client] = registered[client];
  }
  record.hooks = agreedAfter(record.hooks, components, hooks, onlyClients);

  if (!dryRun) writeRecord(home, { ...record, folders: pruneFolders(record.folders) });
  const workers = remove && !dryRun ? backends.map((backend) => profileFolders(backend, host).worker) : [];
  return {
    outcomes,
    backups: existsSync(backups) ? backups : undefined,
    leftOver: workers.filter((folder) => record.folders.includes(folder) && existsSync(folder)),
  };
}

/** The clients that are to have hooks after a run over these components. */
function agreedAfter(
  agreed: HookClient[],
  components: Component[],
  hooks: boolean | undefined,
  onlyClients: boolean,
): HookClient[] {
  if (hooks === undefined) return agreed;
  const touched = components.flatMap(({ hooksOf }) => hooksOf ?? []);
  if (hooks) return [...new Set([...agreed, ...touched])];
  return onlyClients ? agreed.filter((client) => !touched.includes(client)) : [];
}

/** The message for a component that could not be changed. Rethrows an unexpected error. */
export function failureMessage(component: Component, error: unknown): string {
  if (error instanceof HarnessError) return error.message;
  if (!(error instanceof UserError)) throw error;
  return `${component.file} is left as it is: ${error.message}.`;
}

function apply(edit: FileEdit, record: InstallRecord, backups: string): void {
  const made = edit.after ? missingFolders(edit.file) : [];
  applyEdit(edit, backups);
  record.folders.push(...made);
  if (!edit.after) removeOwnFolder(dirname(edit.file));
}

/** An empty `skills/librarian/` or `plugins/librarian/` would be a broken one, whoever made the folder. */
function removeOwnFolder(folder: string): void {
  if (!/\/(skills|plugins)\/librarian$/.test(folder)) return;
  // Python compiles a plugin when Hermes loads it.
  rmSync(join(folder, "__pycache__"), { recursive: true, force: true });
  pruneFolders([folder]);
}

function remember(record: InstallRecord, { file }: Component, plan: Partial<Plan>): void {
  if (plan.claim) record.files[file] = { scaffold: plan.claim.scaffold ?? record.files[file]?.scaffold };
  plan.remember?.(record);
}

function forget(record: InstallRecord, component: Component): void {
  if (component.forget) component.forget(record);
  else delete record.files[component.file];
}
