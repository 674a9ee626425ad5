import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { clientTitle } from "@librarian/clients";
import {
  clientFolder,
  clientServerList,
  inspect,
  type Launch,
  type Profile,
  profileServerList,
  profilesOf,
  REGISTRABLE,
  type Registrable,
  readText,
  realPath,
  serversIn,
  withProfileFiles,
} from "@librarian/clients/edit";
import { BACKENDS, type Backend, isAutomatic, type ProfileBackend, profileFolders } from "@librarian/harness/backends";
import { chosenBackend, installedHarnesses, machineOf } from "../harnesses.ts";
import { shellOnlyVariables } from "../provider-keys.ts";
import { storedSettings } from "../settings-file.ts";
import type { Component, Installation } from "../types.ts";
import { hookComponents, hookVariables } from "./hooks.ts";
import { exclusionComponent, type Ownership, registrationComponent } from "./registration.ts";
import { clientSkillComponents, skillComponent, skillFile } from "./skill.ts";
import { workerComponent } from "./worker.ts";

/** How long a call waits for its worker in a client whose timeout is raised. */
const LONG_WAIT = "5m";

const ISOLATED_NAME = /^librarian$|(^|[-_.])(worker|auditor|scout)s?\d*($|[-_.])/i;

/** One harness's worker profile, then the server, the skill and the hooks of each of its other profiles. */
export function harnessComponents(
  installation: Installation,
  backend: ProfileBackend,
  ownership: Ownership,
): Component[] {
  const profiles = profilesOf(installation.host, backend);
  const [first] = profiles as [Profile];
  const folder = profileFolders(backend, installation.host).worker;
  const worker = { ...first, name: "worker", folder, file: join(folder, basename(first.file)) };
  const others = profiles.filter((profile) => profile === first || realPath(profile.folder) !== realPath(folder));
  const ordinary = others.filter((profile) => profile === first || !isIsolated(installation, profile));
  // A profile may be a link to another, or share its files through links.
  const shared = new Set(ordinary.flatMap((profile) => [profile.file, skillFile(profile)]).map(realPath));

  const launch = launchOf(installation, backend, {
    LIBRARIAN_AGENT_BACKEND: backend,
    ...hookVariables(backend, ownership),
  });
  const components = others.flatMap((profile) => {
    const name = `${BACKENDS[backend].title} profile ${profile.name}`;
    const wanted = ordinary.includes(profile);
    const serverList = profileServerList(profile);
    const own = [
      wanted
        ? registrationComponent(`${name}: server`, serverList, launch, ownership)
        : exclusionComponent(`${name}: server`, serverList),
      skillComponent(`${name}: routing skill`, skillFile(profile), wanted, ownership),
    ].filter((component) => wanted || !shared.has(realPath(component.file)));
    const place = { name, client: backend, folder: profile.folder, isolated: !wanted };
    const sharesHooks = !wanted && ordinary.some((other) => sharesHookFiles(profile, other));
    return [...own, ...(sharesHooks ? [] : hookComponents(installation, place, ownership))];
  });
  const workerSkill = skillComponent(
    `${BACKENDS[backend].title} worker profile: routing skill`,
    skillFile(worker),
    false,
    ownership,
  );
  const hasOwnSkill = existsSync(workerSkill.file) && !shared.has(realPath(workerSkill.file));
  return [
    workerComponent(installation, worker, ordinary, ownership),
    ...(hasOwnSkill ? [workerSkill] : []),
    ...components,
  ];
}

/** The server, the skill and the hooks of each client that is `asked` for now, or was before and is still installed. */
export function clientComponents(installation: Installation, asked: Registrable[], ownership: Ownership): Component[] {
  const backend = defaultBackend(installation);
  const machine = machineOf(installation);
  return REGISTRABLE.flatMap((client) => {
    const name = clientTitle(client);
    // Codex may be skipping its hooks, so its server goes on giving the pins.
    const launch = launchOf(installation, backend, client === "claude-code" ? hookVariables(client, ownership) : {});
    const switchOn = ownership.force || asked.includes(client);
    const files = clientFiles(installation, client, asked.includes(client), ownership);
    return files.flatMap((file) => {
      const registration = registrationComponent(
        name,
        clientServerList(machine, client, file),
        launch,
        ownership,
        switchOn,
      );
      const components = [recordedFor(client, registration)];
      const folder = clientFolder(machine, client, file);
      if (folder) components.push(...clientSkillComponents(`${name}: routing skill`, folder, ownership));
      if (folder && (client === "claude-code" || client === "codex")) {
        components.push(...hookComponents(installation, { name, client, folder }, ownership));
      }
      return components.map((component) => ({ ...component, client }));
    });
  });
}

/** A client has several files if it has profiles, or was registered under several values of a variable that moves it. */
function clientFiles(
  installation: Installation,
  client: Registrable,
  isAsked: boolean,
  { record }: Ownership,
): string[] {
  const recorded = record.clients[client];
  const addsUsual = isAsked || (!recorded && registrationState(installation, client) === "as ours");
  const usual = addsUsual ? [clientServerList(machineOf(installation), client).file] : [];
  const installed = (recorded ?? []).filter((file) => existsSync(dirname(file)));
  return [...new Set([...installed, ...usual].flatMap((file) => withProfileFiles(client, file)))];
}

/** A registration whose file the record lists under its client. */
function recordedFor(client: Registrable, registration: Component): Component {
  const { file } = registration;
  return {
    ...registration,
    plan: () => ({
      ...registration.plan(),
      remember({ clients }) {
        clients[client] = [...new Set([...(clients[client] ?? []), file])];
      },
    }),
    forget({ clients, files }) {
      delete files[file];
      clients[client] = clients[client]?.filter((other) => other !== file && existsSync(dirname(other)));
      if (!clients[client]?.length) delete clients[client];
    },
  };
}

/** Whether a client lists Librarian just as `integrate` would have, in some other way, or not at all. */
export function registrationState(installation: Installation, client: Registrable): "as ours" | "by hand" | "none" {
  const serverList = clientServerList(machineOf(installation), client);
  try {
    const entry = inspect(serverList, readText(serverList.file) ?? "", launchOf(installation, undefined));
    if (entry.state !== "present") return "none";
    return entry.faults.length === 0 ? "as ours" : "by hand";
  } catch {
    // A broken file of a client that nobody asked for is not our concern.
    return "none";
  }
}

/** The backend of dreams, and of every client that is not itself a harness. */
export function defaultBackend(installation: Installation): Backend | undefined {
  const chosen = chosenBackend(installation);
  return installedHarnesses(installation).find((backend) => (chosen ? backend === chosen : isAutomatic(backend)));
}

/** The entry in the form that most clients take, for one that `integrate` does not know. */
export function genericEntry(installation: Installation): object {
  const { command, args, env } = launchOf(installation, undefined);
  return { mcpServers: { librarian: { command, args, env } } };
}

function launchOf(installation: Installation, backend: Backend | undefined, env = {}): Launch {
  const { keys, network } = shellOnlyVariables(installation, backend);
  return {
    ...installation.server,
    env: { LIBRARIAN_HOME: installation.home, ...env },
    // A registration's value would override the one in the settings file.
    longWaitEnv: storedSettings(installation.home).LIBRARIAN_WAIT ? {} : { LIBRARIAN_WAIT: LONG_WAIT },
    forward: backend ? [...keys, ...network] : [],
  };
}

/** Whether links give two profiles the same config file, plugins or extensions. */
function sharesHookFiles(profile: Profile, other: Profile): boolean {
  const names = [basename(profile.file), "plugins", "extensions"];
  return names.some((name) => realPath(join(profile.folder, name)) === realPath(join(other.folder, name)));
}

function isIsolated(installation: Installation, profile: Profile): boolean {
  if (ISOLATED_NAME.test(profile.name) || installation.isolatedProfiles.includes(profile.name.toLowerCase()))
    return true;
  try {
    // An earlier worker profile, under a name that is no longer set.
    const servers = serversIn(profileServerList(profile), readText(profile.file) ?? "");
    return servers.private.length > 0 && servers.public.length + servers.other.length === 0;
  } catch {
    return false;
  }
}
