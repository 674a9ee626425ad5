// What a process needs to reach the service. It loads quickly.
export { installedModel } from "../model.ts";
export { ServiceClient } from "./client.ts";
export { ServedMeaning } from "./served-meaning.ts";
