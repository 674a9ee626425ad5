import { join } from "node:path";
import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { clientTitle } from "@librarian/clients";
import { CALL_TIMEOUT_SECONDS, REGISTRABLE } from "@librarian/clients/edit";
import {
  BACKEND_NAMES,
  BACKENDS,
  backendTitles,
  hasProfile,
  isAutomatic,
  profileFolders,
} from "@librarian/harness/backends";
import { findProgram } from "@librarian/harness/locate";
import { commandComponent } from "./components/command.ts";
import { clientComponents, defaultBackend, harnessComponents, registrationState } from "./components/list.ts";
import { settingsComponent } from "./components/settings.ts";
import { backendOffer, chosenBackend, currentHost, installedHarnesses, pointsIntoNamedProfile } from "./harnesses.ts";
import { type InstallRecord, readRecord, recordFile } from "./install-record.ts";
import { failureMessage } from "./integrate.ts";
import { loginChecks } from "./logins.ts";
import { shellOnlyVariables } from "./provider-keys.ts";
import { settingsFile, storedSettings } from "./settings-file.ts";
import type { Component, Installation } from "./types.ts";

const INTEGRATE = "Run `librarian integrate`.";

/** Settings that decide which files a server works on. */
const PATH_SETTINGS = ["BUNDLE_ROOT", "LIBRARIAN_CATALOG", "MCP_LIBRARIAN_CONFIG"];

/** Checks the settings file, the harnesses and everything that `integrate` installs. It reads files and starts nothing. */
export function checkInstallation(installation: Installation): Check[] {
  const settings = checkOf(settingsComponent(installation));
  let record: InstallRecord;
  try {
    storedSettings(installation.home);
  } catch {
    // All else depends on the settings.
    return [settings];
  }
  try {
    record = readRecord(installation.home);
  } catch (error) {
    const remedy = `Delete ${recordFile(installation.home)}, then run \`librarian integrate\`.`;
    return [settings, { name: "Registrations", status: "fail", detail: messageOf(error), remedy }];
  }

  const ownership = { record, force: false };
  const clients = clientComponents(installation, [], ownership);
  const command = commandComponent(installation);
  const components = [
    ...(command.file in record.files ? [command] : []),
    ...installedHarnesses(installation)
      .filter(hasProfile)
      .flatMap((backend) => harnessComponents(installation, backend, ownership)),
    ...clients,
  ];
  return [
    settings,
    ...shellChecks(installation),
    ...harnessChecks(installation),
    ...loginChecks(installation),
    ...components.map(checkOf),
    ...clientChecks(installation, clients),
  ];
}

function checkOf(component: Component): Check {
  const { name, client } = component;
  try {
    const { status, detail, remedy } = component.plan();
    if (status === "ok") return { name, status, detail };
    const leave = client && !component.hooksOf ? ` To do without it, add \`--remove --client ${client}\`.` : "";
    return { name, status, detail, remedy: remedy ?? INTEGRATE + leave };
  } catch (error) {
    const remedy = "Correct that, then run `librarian integrate`.";
    return { name, status: "fail", detail: failureMessage(component, error), remedy };
  }
}

/** What this shell sets that a server started by a client would not get, or should not. */
function shellChecks(installation: Installation): Check[] {
  const { home, shell } = installation;
  const stored = storedSettings(home);
  const checks: Check[] = [];
  const unshared = PATH_SETTINGS.filter((name) => shell[name] && shell[name] !== stored[name]).join(", ");
  if (unshared) {
    const detail = `this shell sets ${unshared} otherwise than the settings file, which is all that some clients' servers read`;
    checks.push({ name: "Shell", status: "warn", detail, remedy: `Set ${unshared} in ${settingsFile(home)}.` });
  }
  if (shell.OMP_AGENT_DIR !== stored.OMP_AGENT_DIR && pointsIntoNamedProfile(installation, shell.OMP_AGENT_DIR)) {
    const detail = "OMP_AGENT_DIR points into a named profile, so it is ignored";
    checks.push({
      name: "Shell",
      status: "warn",
      detail,
      remedy: "Unset OMP_AGENT_DIR in your shell's start-up file.",
    });
  }
  const ompTimeout = Number(shell.OMP_MCP_TIMEOUT_MS);
  if (ompTimeout > 0 && ompTimeout < CALL_TIMEOUT_SECONDS * 1000) {
    const detail = "OMP_MCP_TIMEOUT_MS beats the registration's timeout, and would cut deep calls short";
    checks.push({ name: "Shell", status: "warn", detail, remedy: "Unset it in your shell's start-up file." });
  }
  return checks;
}

function harnessChecks(installation: Installation): Check[] {
  const name = "Harness";
  const installed = installedHarnesses(installation);
  const host = currentHost(installation);
  const chosen = chosenBackend(installation);
  if (!installed.some((backend) => isAutomatic(backend) || backend === chosen)) {
    const automatic = BACKEND_NAMES.filter(isAutomatic);
    const commands = automatic.map((backend) => BACKENDS[backend].settingFor.command).join(" or ");
    const detail = `found neither ${backendTitles("nor", automatic)}: queries return passages, and new notes wait in inbox/`;
    const remedy = `Install one of them, or set ${commands}, then run \`librarian integrate\`.`;
    return [{ name, status: "warn", detail, remedy: backendOffer(installation) ?? remedy }];
  }
  if (BACKEND_NAMES.some((backend) => backend === chosen && !installed.includes(backend))) {
    const detail = "LIBRARIAN_AGENT_BACKEND names a harness that is not installed";
    return [
      { name, status: "fail", detail, remedy: `Install it, or run \`librarian setup --backend ${installed[0]}\`.` },
    ];
  }
  for (const backend of BACKEND_NAMES) {
    const setting = BACKENDS[backend].settingFor.interpreter;
    const interpreter = setting && host[setting];
    if (!interpreter || findProgram(interpreter, host)) continue;
    const remedy = `Correct or remove ${setting} in ${settingsFile(installation.home)}.`;
    return [{ name, status: "fail", detail: `${setting} names a program that is not there`, remedy }];
  }
  return [{ name, status: "ok", detail: `found ${backendTitles("and", installed)}` }];
}

function clientChecks(installation: Installation, managed: Component[]): Check[] {
  const checks = REGISTRABLE.filter(
    (client) =>
      !managed.some((component) => component.client === client) &&
      registrationState(installation, client) === "by hand",
  ).map(
    (client): Check => ({
      name: clientTitle(client),
      status: "warn",
      detail: "lists Librarian in a way that integrate did not write, and that doctor cannot vouch for",
      remedy: `To have it kept in order, run \`librarian integrate --client ${client}\`.`,
    }),
  );
  const backend = defaultBackend(installation);
  const keys = shellOnlyVariables(installation, backend).keys.join(", ");
  if (backend && hasProfile(backend) && keys && managed.some((component) => component.client === "claude-desktop")) {
    checks.push({
      name: "Claude Desktop: provider keys",
      status: "warn",
      detail: `only your shell has ${keys}, and Claude Desktop does not read your shell`,
      remedy: `Put those that your model needs in ${join(profileFolders(backend, installation.host).active, ".env")}.`,
    });
  }
  return checks;
}
