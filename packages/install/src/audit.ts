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
import { currentHost, installedHarnesses, pointsIntoNamedProfile } from "./harnesses.ts";
import { refusal } from "./integrate.ts";
import { type Ledger, ledgerFile, readLedger } from "./ledger.ts";
import { commandPart } from "./parts/command.ts";
import { settingsPart } from "./parts/settings.ts";
import { clientParts, defaultBackend, harnessParts, standingOf } from "./parts/survey.ts";
import { shellOnly } from "./provider-keys.ts";
import { settingsFile, storedSettings } from "./settings-file.ts";
import type { Installation, Part } from "./types.ts";

const INTEGRATE = "Run `librarian integrate`.";

/** Settings that decide which files a server works on. */
const PLACES = ["BUNDLE_ROOT", "LIBRARIAN_CATALOG", "MCP_LIBRARIAN_CONFIG"];

/** Checks the settings file, the harnesses and all that `integrate` keeps. It reads files and starts nothing. */
export function audit(installation: Installation): Check[] {
  const settings = checkOf(settingsPart(installation));
  let ledger: Ledger;
  try {
    storedSettings(installation.home);
  } catch {
    // All else depends on the settings.
    return [settings];
  }
  try {
    ledger = readLedger(installation.home);
  } catch (error) {
    const remedy = `Delete ${ledgerFile(installation.home)}, then run \`librarian integrate\`.`;
    return [settings, { name: "Registrations", status: "fail", detail: messageOf(error), remedy }];
  }

  const ownership = { ledger, force: false };
  const clients = clientParts(installation, [], ownership);
  const parts = [
    ...[commandPart(installation)].filter((part) => part.file in ledger.files),
    ...installedHarnesses(installation)
      .filter(hasProfile)
      .flatMap((backend) => harnessParts(installation, backend, ownership)),
    ...clients,
  ];
  return [
    settings,
    ...shellChecks(installation),
    ...harnessChecks(installation),
    ...parts.map(checkOf),
    ...clientChecks(installation, clients),
  ];
}

function checkOf(part: Part): Check {
  const { name, client } = part;
  try {
    const { status, detail, remedy } = part.plan();
    if (status === "ok") return { name, status, detail };
    const leave = client ? ` To do without it, add \`--remove --client ${client}\`.` : "";
    return { name, status, detail, remedy: remedy ?? INTEGRATE + leave };
  } catch (error) {
    const remedy = "Correct that, then run `librarian integrate`.";
    return { name, status: "fail", detail: refusal(part, error), remedy };
  }
}

/** What this shell sets that a server started by a client would not get, or should not. */
function shellChecks(installation: Installation): Check[] {
  const { home, shell } = installation;
  const stored = storedSettings(home);
  const checks: Check[] = [];
  const unshared = PLACES.filter((name) => shell[name] && shell[name] !== stored[name]).join(", ");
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
  const chosen = host.env.LIBRARIAN_AGENT_BACKEND?.trim().toLowerCase();
  if (!installed.some((backend) => isAutomatic(backend) || backend === chosen)) {
    const automatic = BACKEND_NAMES.filter(isAutomatic);
    const commands = automatic.map((backend) => BACKENDS[backend].settingFor.command).join(" or ");
    const detail = `found neither ${backendTitles("nor", automatic)}: queries return passages, and new notes wait in inbox/`;
    const remedy = `Install one of them, or set ${commands}, then run \`librarian integrate\`.`;
    return [{ name, status: "warn", detail, remedy }];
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

function clientChecks(installation: Installation, managed: Part[]): Check[] {
  const checks = REGISTRABLE.filter(
    (client) => !managed.some((part) => part.client === client) && standingOf(installation, client) === "by hand",
  ).map(
    (client): Check => ({
      name: clientTitle(client),
      status: "warn",
      detail: "lists Librarian in a way that integrate did not write, and that doctor cannot vouch for",
      remedy: `To have it kept in order, run \`librarian integrate --client ${client}\`.`,
    }),
  );
  const backend = defaultBackend(installation);
  const keys = shellOnly(installation, backend).keys.join(", ");
  if (backend && hasProfile(backend) && keys && managed.some((part) => part.client === "claude-desktop")) {
    checks.push({
      name: "Claude Desktop: provider keys",
      status: "warn",
      detail: `only your shell has ${keys}, and Claude Desktop does not read your shell`,
      remedy: `Put those that your model needs in ${join(profileFolders(backend, installation.host).active, ".env")}.`,
    });
  }
  return checks;
}
