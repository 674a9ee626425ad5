import { dirname, join } from "node:path";
import { readConfig } from "../profile/config-file.ts";
import { mapping } from "../profile/inherit.ts";
import { virtualenvPython } from "./gateway.ts";
import { findHermes, type HermesOptions, hermesFolders } from "./locate.ts";
import { hermesProfile } from "./profile.ts";

/** Says why, if the user reaches the worker's provider with a login that the worker profile cannot use. */
export function missingLogin(options: HermesOptions): string | undefined {
  const { root, active, worker } = hermesFolders(options);
  const { provider } = hermesProfile(options).identity;
  if (!hasLogin(active, provider) || hasLogin(worker, provider)) return undefined;
  if (hasLogin(root, provider) && lendsLogins(options)) return undefined;
  return "you use Hermes with a login (OAuth) that it does not lend to other profiles, and the worker profile has none";
}

function hasLogin(profile: string, provider: string): boolean {
  const { values } = readConfig(join(profile, "auth.json"), "1.2");
  const name = provider && provider !== "auto" ? provider : String(values.active_provider);
  const pooled = [mapping(values.credential_pool)[name]].flat();
  return name in mapping(values.providers) || pooled.some((entry) => mapping(entry).auth_type === "oauth");
}

/** Packaged releases up to 0.19 lend the default profile's logins. Hermes from Git stopped in September 2026. */
function lendsLogins(options: HermesOptions): boolean {
  const hermes = findHermes(options);
  const python = hermes && virtualenvPython(hermes);
  if (!python) return false;
  const cwd = dirname(dirname(python));
  const has = (pattern: string) => !new Bun.Glob(`lib/*/site-packages/${pattern}`).scanSync({ cwd }).next().done;
  // Only an install from Git or a folder has a `direct_url.json`.
  return has("hermes_agent-0.1[0-9].*/METADATA") && !has("hermes_agent-*/direct_url.json");
}
