import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { clientTitle } from "@librarian/clients";
import {
  clientSlot,
  inspect,
  type Launch,
  type Profile,
  profileSlot,
  profilesOf,
  REGISTRABLE,
  type Registrable,
  readText,
  realPath,
  serversIn,
} from "@librarian/clients/edit";
import { BACKENDS, type Backend, isAutomatic, type ProfileBackend, profileFolders } from "@librarian/harness/backends";
import { installedHarnesses, machineOf } from "../harnesses.ts";
import { shellOnly } from "../provider-keys.ts";
import { storedSettings } from "../settings-file.ts";
import type { Installation, Part } from "../types.ts";
import { exclusionPart, type Ownership, registrationPart } from "./registration.ts";
import { skillFile, skillPart } from "./skill.ts";
import { workerPart } from "./worker.ts";

/** How long a call waits for its worker in a client whose timeout is raised. */
const PATIENT_WAIT = "5m";

const ISOLATED_NAME = /^librarian$|(^|[-_.])(worker|auditor|scout)s?\d*($|[-_.])/i;

/** One harness's worker profile, then the server and the skill of each of its other profiles. */
export function harnessParts(installation: Installation, backend: ProfileBackend, ownership: Ownership): Part[] {
  const profiles = profilesOf(installation.host, backend);
  const [first] = profiles as [Profile];
  const folder = profileFolders(backend, installation.host).worker;
  const worker = { ...first, name: "worker", folder, file: join(folder, basename(first.file)) };
  const others = profiles.filter((profile) => profile === first || realPath(profile.folder) !== realPath(folder));
  const ordinary = others.filter((profile) => profile === first || !isIsolated(installation, profile));
  // A profile may be a link to another, or share its files through links.
  const shared = new Set(ordinary.flatMap((profile) => [profile.file, skillFile(profile)]).map(realPath));

  const launch = launchOf(installation, backend, { LIBRARIAN_AGENT_BACKEND: backend });
  const parts = others.flatMap((profile) => {
    const name = `${BACKENDS[backend].title} profile ${profile.name}`;
    const wanted = ordinary.includes(profile);
    const slot = profileSlot(profile);
    return [
      wanted ? registrationPart(`${name}: server`, slot, launch, ownership) : exclusionPart(`${name}: server`, slot),
      skillPart(`${name}: routing skill`, skillFile(profile), wanted, ownership),
    ].filter((part) => wanted || !shared.has(realPath(part.file)));
  });
  const workerSkill = skillPart(
    `${BACKENDS[backend].title} worker profile: routing skill`,
    skillFile(worker),
    false,
    ownership,
  );
  return [
    workerPart(installation, worker, ordinary, ownership),
    ...[workerSkill].filter((part) => existsSync(part.file) && !shared.has(realPath(part.file))),
    ...parts,
  ];
}

/** The registration of each client that is `asked` for now, or was before and is still installed. */
export function clientParts(installation: Installation, asked: Registrable[], ownership: Ownership): Part[] {
  const launch = launchOf(installation, defaultBackend(installation));
  return REGISTRABLE.flatMap((client) => {
    const usual = clientSlot(machineOf(installation), client);
    const recorded = ownership.ledger.clients[client];
    const slot = recorded && !asked.includes(client) ? { ...usual, file: recorded } : usual;
    const wanted = recorded ? existsSync(dirname(recorded)) : standingOf(installation, client) === "as ours";
    if (!wanted && !asked.includes(client)) return [];
    return [{ ...registrationPart(clientTitle(client), slot, launch, ownership), client }];
  });
}

/** Whether a client lists Librarian just as `integrate` would have, in some other way, or not at all. */
export function standingOf(installation: Installation, client: Registrable): "as ours" | "by hand" | "none" {
  const slot = clientSlot(machineOf(installation), client);
  try {
    const standing = inspect(slot, readText(slot.file) ?? "", launchOf(installation, undefined));
    if (standing.state !== "present") return "none";
    return standing.faults.length === 0 ? "as ours" : "by hand";
  } catch {
    // A broken file of a client that nobody asked for is not our concern.
    return "none";
  }
}

/** The backend of dreams, and of every client that is not itself a harness. */
export function defaultBackend(installation: Installation): Backend | undefined {
  const chosen = installation.host.env.LIBRARIAN_AGENT_BACKEND?.trim().toLowerCase();
  return installedHarnesses(installation).find((backend) => (chosen ? backend === chosen : isAutomatic(backend)));
}

/** The entry in the form that most clients take, for one that `integrate` does not know. */
export function genericEntry(installation: Installation): object {
  const { command, args, env } = launchOf(installation, undefined);
  return { mcpServers: { librarian: { command, args, env } } };
}

function launchOf(installation: Installation, backend: Backend | undefined, env = {}): Launch {
  const { keys, network } = shellOnly(installation, backend);
  return {
    ...installation.server,
    env: { LIBRARIAN_HOME: installation.home, ...env },
    // A registration's value would beat the one in the settings file.
    patientEnv: storedSettings(installation.home).LIBRARIAN_WAIT ? {} : { LIBRARIAN_WAIT: PATIENT_WAIT },
    forward: backend ? [...keys, ...network] : [],
  };
}

function isIsolated(installation: Installation, profile: Profile): boolean {
  if (ISOLATED_NAME.test(profile.name) || installation.isolatedProfiles.includes(profile.name.toLowerCase()))
    return true;
  try {
    // An earlier worker profile, under a name that is no longer set.
    const servers = serversIn(profileSlot(profile), readText(profile.file) ?? "");
    return servers.private.length > 0 && servers.public.length + servers.other.length === 0;
  } catch {
    return false;
  }
}
