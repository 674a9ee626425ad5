export { REGISTRABLE, type Registrable } from "@librarian/clients/edit";
export { audit } from "./audit.ts";
export { diffOf } from "./diff.ts";
export { handshakeChecks, liveCheck } from "./handshake.ts";
export { installedHarnesses, TITLES } from "./harnesses.ts";
export { type IntegrateOptions, type Integration, integrate } from "./integrate.ts";
export { commandFile, lacksCommand } from "./parts/command.ts";
export * from "./setup.ts";
export type { Installation, Outcome } from "./types.ts";
