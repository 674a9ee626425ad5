import { plural } from "@librarian/base/text";
import { originOf } from "../reading/load.ts";
import type { Capability } from "./capability.ts";
import { fileOf, textOf } from "./served.ts";

/** The imports that wait for a review, for a terminal. */
export function describeQueue(queue: Capability[]): string {
  if (queue.length === 0) return "Nothing waits for review.";
  const rows = queue.map((capability) => `${capability.review.padEnd(16)} ${capability.id}  (${originOf(capability)})`);
  return [...rows, "", "See one with `librarian review <id>`."].join("\n");
}

/** The files and the hash that a review of this import would cover, for a terminal. */
export function describeReview(capability: Capability, hash: string): string {
  const { id, review, attestation, provenance, folder, files, components } = capability;
  const lines = [`${id} is ${review}. It came from ${provenance?.url ?? originOf(capability)}`];
  if (attestation) lines.push(`Last reviewed by ${attestation.reviewedBy} at ${attestation.reviewedAt}.`);
  lines.push("", `${plural(files.length, "file")} in ${folder}:`);
  lines.push(...files.map(({ layer, path, bytes }) => `  ${layer}/${path} (${bytes} bytes)`));
  if (components.includes("mcp")) {
    const declaration = textOf(fileOf(capability, "mcp.json"))?.trimEnd();
    lines.push(
      "",
      "A review lets Librarian reach this server, and send it the variables that it names:",
      `${declaration}`,
    );
  }
  lines.push("", `Hash: ${hash}`);
  if (review !== "reviewed")
    lines.push(`Once you have read them: librarian review ${id} --reviewer <name> --hash ${hash}`);
  return lines.join("\n");
}
