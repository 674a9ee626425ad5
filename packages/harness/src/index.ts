export { createHarness, ensureWorkerProfile, workerLogin, workerProfileFiles } from "./harness.ts";
export { createLimiter, type Limiter, type Release } from "./limiter.ts";
export { quote } from "./quote.ts";
export * from "./types.ts";
