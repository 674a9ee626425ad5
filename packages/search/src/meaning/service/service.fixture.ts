import { join } from "node:path";
import { ServiceClient } from "./client.ts";

/** A client of the real service. */
export function clientOf(folder, model) {
  return new ServiceClient(folder, model, [process.execPath, join(import.meta.dir, "service-main.ts")]);
}
