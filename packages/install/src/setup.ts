import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "@librarian/base/errors";
import { installedClients, type Registrable } from "@librarian/clients/edit";
import { type Backend, type Identity, loadHarness } from "@librarian/harness";
import { BACKENDS, backendTitles } from "@librarian/harness/backends";
import { registrationState } from "./components/list.ts";
import { harnessOptions, installedHarnesses, locationSettings, machineOf } from "./harnesses.ts";
import type { Values } from "./settings-file.ts";
import type { Installation } from "./types.ts";

/** What `setup` asks. An empty model or provider follows the harness's own. */
export interface Answers extends Identity {
  /** An absolute path. */
  bundle: string;
  /** Undefined leaves the choice to whatever is installed when Librarian runs. */
  backend: Backend | "none" | undefined;
}

/** The clients that setup can offer. */
export function foundClients(installation: Installation): Registrable[] {
  return installedClients(machineOf(installation));
}

/** Those of them that do not list Librarian. */
export function unregisteredClients(installation: Installation): Registrable[] {
  return foundClients(installation).filter((client) => registrationState(installation, client) === "none");
}

/** The model and provider that the settings choose for a backend. */
export function chosenModel({ host }: Installation, backend: Backend): Identity {
  const { model, provider } = BACKENDS[backend].settingFor;
  return { model: host[model] ?? "", provider: (provider && host[provider]) ?? "" };
}

/** The model and provider that a worker has when the settings choose none. */
export async function inheritedModel(installation: Installation, backend: Backend): Promise<Identity> {
  const unset = modelSettings(backend, { model: "", provider: "" });
  const harness = await loadHarness({ ...harnessOptions(installation, backend), ...unset });
  return harness.identity();
}

/** Why a folder cannot hold the bundle, if it cannot. It need not exist yet. */
export function bundleFault(folder: string): string | undefined {
  try {
    const found = statSync(folder, { throwIfNoEntry: false });
    if (!found) return bundleFault(dirname(folder));
    if (!found.isDirectory()) return `${folder} is a file. Choose a folder.`;
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch {
    return `${folder} cannot be written to. Choose another folder.`;
  }
}

/** The settings to store for these answers. */
export function settingsFor(installation: Installation, { bundle, backend, model, provider }: Answers): Values {
  const fault = bundleFault(bundle);
  if (fault) throw new UserError(fault);
  const values: Values = {
    ...locationSettings(installation, backend),
    BUNDLE_ROOT: bundle,
    LIBRARIAN_AGENT_BACKEND: backend,
  };
  if (backend === undefined || backend === "none") {
    if (model || provider) throw new UserError(`A model and a provider need a backend: ${backendTitles("or")}.`);
    return values;
  }
  if (!installedHarnesses(installation).includes(backend)) {
    const setting = BACKENDS[backend].settingFor.command;
    throw new UserError(
      `Found no ${BACKENDS[backend].title}. Install it, set ${setting} to its path, or choose another backend.`,
    );
  }
  return { ...values, ...modelSettings(backend, { model, provider }) };
}

/** The backend's settings for this model and provider. An empty one is unset. */
function modelSettings(backend: Backend, { model, provider }: Identity): Values {
  const { title, settingFor } = BACKENDS[backend];
  if (provider && !settingFor.provider)
    throw new UserError(`${title} has no choice of provider. Leave out --provider.`);
  const values: Values = { [settingFor.model]: model || undefined };
  if (settingFor.provider) values[settingFor.provider] = provider || undefined;
  return values;
}
