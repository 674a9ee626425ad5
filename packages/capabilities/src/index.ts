export { Capabilities } from "./capabilities.ts";
export { type Capability, fileOf } from "./catalog/capability.ts";
export { attest, awaitsReview, hashOnDisk } from "./catalog/review.ts";
export { capabilityChecks } from "./doctor.ts";
export type { CapabilityOptions } from "./options.ts";
export { capabilityInfo, listCapabilities } from "./reading/info.ts";
export { loadCapability, originOf } from "./reading/load.ts";
export { listResources, readResource } from "./reading/resources.ts";
export { describeUpstreams } from "./upstreams/status.ts";
