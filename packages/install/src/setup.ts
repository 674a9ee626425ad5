import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "@librarian/base/errors";
import { installedClients, type Registrable } from "@librarian/clients/edit";
import { type Backend, createHarness, type Identity } from "@librarian/harness";
import { harnessOptions, installedHarnesses, locations, machineOf, TITLES } from "./harnesses.ts";
import { standingOf } from "./parts/survey.ts";
import { freshToken, storedSettings, type Values } from "./settings-file.ts";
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
  return foundClients(installation).filter((client) => standingOf(installation, client) === "none");
}

/** The model and provider that the settings choose for a backend. */
export function chosenModel({ host }: Installation, backend: Backend): Identity {
  const [model = "", provider = ""] = modelSettings(backend).map((name) => host[name]);
  return { model, provider };
}

/** The model and provider that a worker has when the settings choose none. */
export function inheritedModel(installation: Installation, backend: Backend): Identity {
  const unset = Object.fromEntries(modelSettings(backend).map((name) => [name, undefined]));
  return createHarness({ ...harnessOptions(installation, backend), ...unset }).identity();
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

/** The settings to store for these answers. A token that exists is kept, since browsers are signed in with it. */
export function settingsFor(installation: Installation, { bundle, backend, model, provider }: Answers): Values {
  const fault = bundleFault(bundle);
  if (fault) throw new UserError(fault);
  const values: Values = {
    ...locations(installation),
    BUNDLE_ROOT: bundle,
    AUTH_TOKEN: storedSettings(installation.home).AUTH_TOKEN || freshToken(),
    LIBRARIAN_AGENT_BACKEND: backend,
  };
  if (backend === undefined || backend === "none") {
    if (model || provider) throw new UserError("A model and a provider need a backend: Hermes or OMP.");
    return values;
  }
  if (!installedHarnesses(installation).includes(backend)) {
    const setting = `${backend.toUpperCase()}_COMMAND`;
    throw new UserError(
      `Found no ${TITLES[backend]}. Install it, set ${setting} to its path, or choose another backend.`,
    );
  }
  const [modelName, providerName] = modelSettings(backend);
  return { ...values, [modelName]: model || undefined, [providerName]: provider || undefined };
}

function modelSettings(backend: Backend) {
  return backend === "hermes"
    ? (["HERMES_MODEL", "HERMES_PROVIDER"] as const)
    : (["OMP_MODEL", "OMP_PROVIDER"] as const);
}
