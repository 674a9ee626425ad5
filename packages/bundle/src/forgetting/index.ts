export { type PurgedCheckouts, purgeShared, purgeTextInCheckouts } from "./checkouts.ts";
export { type Purged, purge } from "./concept.ts";
export { Eraser } from "./eraser.ts";
export { namesAny } from "./mentions.ts";
export { filesHolding, type PurgedText, purgeText } from "./text.ts";
