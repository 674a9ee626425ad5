import type { Adapter } from "./adapter.ts";
import { BACKEND_NAMES, BACKENDS, type Backend, type HarnessOptions } from "./backends.ts";
import type { Env } from "./types.ts";

/** Librarian's own credentials, which no worker gets. */
const TOKENS = ["AUTH_TOKEN", "MCP_TOKEN"];

export type AdapterFactory = (options: HarnessOptions) => Adapter;

/** Imports one backend's code, and creates its adapter. */
export async function loadAdapter(options: HarnessOptions): Promise<Adapter> {
  const create = await loadFactory(options.backend);
  return create(options);
}

/** Imports the code of every backend, for a caller that must then create adapters synchronously. */
export async function loadAllBackends(): Promise<AdapterFactory> {
  const loading = BACKEND_NAMES.map(async (backend) => [backend, await loadFactory(backend)]);
  const factories: Record<Backend, AdapterFactory> = Object.fromEntries(await Promise.all(loading));
  return (options) => factories[options.backend](options);
}

/** Deletes the conversations that earlier workers of any harness left outside their own folders. */
export async function eraseWorkerConversations(options: Omit<HarnessOptions, "backend">): Promise<void> {
  for (const backend of BACKEND_NAMES) {
    const adapter = await loadAdapter({ ...options, backend });
    if (hasUsableProfile(adapter)) adapter.eraseConversations?.();
  }
}

/** False, above all, when the worker's folder is a profile of the user's own. */
function hasUsableProfile(adapter: Adapter): boolean {
  try {
    adapter.plan();
    return true;
  } catch {
    return false;
  }
}

async function loadFactory(backend: Backend): Promise<AdapterFactory> {
  const create = await BACKENDS[backend].load();
  return (options) => create({ ...options, env: workerEnv(options.env) });
}

function workerEnv(env: Env): Env {
  // Hermes hands its servers the literal `${NAME}` for a variable that it was told to pass on but does not have.
  const passed = ([name, value]: [string, unknown]) => !TOKENS.includes(name) && value !== `\${${name}}`;
  return Object.fromEntries(Object.entries(env).filter(passed));
}
