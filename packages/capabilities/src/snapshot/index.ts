export { toServed } from "./format.ts";
export { type Selection, selectCapabilities } from "./select.ts";
export { serializeSnapshot } from "./serialize.ts";
