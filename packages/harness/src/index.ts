export type { Adapter } from "./adapter.ts";
export type { Backend, Host } from "./backends.ts";
export { createLauncher, type Harness, loadHarness } from "./harness.ts";
export { createLimiter, type Limiter, type Release } from "./limiter.ts";
export { type AdapterFactory, eraseWorkerConversations, loadAllBackends } from "./load.ts";
export { quote } from "./quote.ts";
export * from "./types.ts";
