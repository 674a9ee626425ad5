import type { BackendEntry, ProfileFolders, ProfileLayout } from "./backend-entry.ts";
import { claudeCode } from "./claude-code/entry.ts";
import { codex } from "./codex/entry.ts";
import { hermes } from "./hermes/entry.ts";
import { omp } from "./omp/entry.ts";
import type { AdapterOptions, HostWith } from "./types.ts";

/** The harnesses that can run a worker, the preferred one first. To add one, give it a folder and list its entry here. */
const TABLE = { hermes, omp, "claude-code": claudeCode, codex };

export type Backend = keyof typeof TABLE;
export type HarnessSetting = (typeof TABLE)[Backend]["settings"][number];
/** A backend whose workers run in a profile. */
export type ProfileBackend = {
  [Name in Backend]: (typeof TABLE)[Name] extends { profile: object } ? Name : never;
}[Backend];

/** The settings of all backends, and the environment. */
export type Host = HostWith<HarnessSetting>;
export type HarnessOptions = AdapterOptions<HarnessSetting> & { backend: Backend };

export const BACKENDS: Record<Backend, BackendEntry<HarnessSetting>> = TABLE;
export const BACKEND_NAMES = Object.keys(TABLE) as Backend[];
export const HARNESS_SETTINGS: HarnessSetting[] = BACKEND_NAMES.flatMap((backend) => BACKENDS[backend].settings);

/** The installed harnesses, the preferred one first. */
export function installedBackends(host: Host): Backend[] {
  return BACKEND_NAMES.filter((backend) => BACKENDS[backend].find(host));
}

/** Whether a backend may be used when the user has chosen none. */
export function isAutomatic(backend: Backend): boolean {
  return BACKENDS[backend].automatic;
}

export function hasProfile(backend: Backend): backend is ProfileBackend {
  return BACKENDS[backend].profile !== undefined;
}

export function profileLayout(backend: ProfileBackend): ProfileLayout<HarnessSetting> {
  return TABLE[backend].profile;
}

/** The harness's profile folders under these settings. */
export function profileFolders(backend: ProfileBackend, host: Host): ProfileFolders {
  return profileLayout(backend).folders(host);
}

/** The backends' titles as part of a sentence, such as "Hermes or OMP". */
export function backendTitles(conjunction: "and" | "or" | "nor", backends: Backend[] = BACKEND_NAMES): string {
  const titles = backends.map((backend) => BACKENDS[backend].title);
  return titles.join(", ").replace(/, (?=[^,]+$)/, ` ${conjunction} `);
}
