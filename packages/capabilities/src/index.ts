export { Capabilities } from "./capabilities.ts";
export type { Capability } from "./catalog/capability.ts";
export { attest, awaitsReview, hashOnDisk } from "./catalog/review.ts";
export { describeQueue, describeReview } from "./catalog/review-text.ts";
export { fileOf, textOf } from "./catalog/served.ts";
export { capabilityChecks, capabilityPreflight } from "./doctor.ts";
export { type CapabilitySummary, capabilityInfo, listCapabilities, summaryOf } from "./reading/info.ts";
export { loadCapability } from "./reading/load.ts";
export { describeUpstreams, type UpstreamStatus } from "./upstreams/status.ts";
