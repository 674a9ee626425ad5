export type { Adapter } from "./adapter.ts";
export type { Backend, HarnessOptions, Host } from "./backends.ts";
export { createHarness, type Harness, loadHarness } from "./harness.ts";
export { createLimiter, type Limiter, type Release } from "./limiter.ts";
export { type AdapterFactory, loadAllBackends } from "./load.ts";
export { quote } from "./quote.ts";
export * from "./types.ts";
