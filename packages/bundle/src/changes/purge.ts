export { type Purged, purge } from "../forgetting/index.ts";
