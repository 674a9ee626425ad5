import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "@librarian/base/check";
import { clip, plural } from "@librarian/base/text";
import type { Capabilities } from "./capabilities.ts";
import type { Catalog } from "./catalog/catalog.ts";
import { awaitsReview } from "./catalog/review.ts";
import { type SourceHealth, sourceHealth } from "./sources/health.ts";
import { permissionFor } from "./upstreams/policy.ts";
import type { UpstreamStatus } from "./upstreams/status.ts";

const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });
const warn = (name: string, detail: string, remedy: string): Check => ({ name, status: "warn", detail, remedy });

/** The state of the catalog, its sources and its upstreams. Allowed upstreams are asked for their tools. */
export async function capabilityChecks(capabilities: Capabilities): Promise<Check[]> {
  const { env } = capabilities.options;
  const checks = catalogChecks(capabilities.catalog);
  const sources = sourceHealth(capabilities.options, capabilities.catalog.all());
  if (sources.some(({ type }) => type && type !== "folder") && !Bun.which("git", { PATH: env.PATH ?? "" })) {
    checks.push(warn("sources", "Git is not installed, so sources cannot be synced.", "Install Git."));
  }
  const upstreams = await capabilities.upstreams.status({ force: true });
  return [...checks, ...sources.map(sourceCheck), ...upstreams.map(upstreamCheck)];
}

/** Whether the catalog reads, and each upstream has its variables. No server is contacted. */
export function capabilityPreflight({ catalog, options }: Capabilities): Check[] {
  const upstreams = catalog.withUpstreams().map((capability): Check => {
    const name = `upstream ${capability.id}`;
    const permission = permissionFor(capability, options.env);
    if (permission.state === "allowed") return ok(name, "it has the variables that it needs");
    if (permission.state === "disabled") return ok(name, permission.state);
    const status = permission.state === "blocked" ? "warn" : "fail";
    return { name, status, detail: permission.state, remedy: permission.reason };
  });
  return [...catalogChecks(catalog), ...upstreams];
}

function catalogChecks(catalog: Catalog): Check[] {
  const { root } = catalog;
  const problems = catalog.problems();
  const all = catalog.all();
  const waiting = all.filter(awaitsReview).length;
  const summary = `${plural(all.length, "capability", "capabilities")} in ${root}${waiting ? `, ${waiting} not reviewed` : ""}`;
  const checks = [
    ok("catalog", summary),
    ...problems.map((problem) => warn("catalog", problem, "Mend or remove that file.")),
  ];

  if (all.length === 0 && existsSync(join(root, "catalog", "capabilities"))) {
    checks.push(
      warn("catalog", `The catalog is one folder below ${root}.`, `Set LIBRARIAN_CATALOG=${join(root, "catalog")}.`),
    );
  }
  const changed = all.filter(({ review }) => review === "review-required").map(({ id }) => id);
  if (changed.length > 0) {
    checks.push(
      warn("reviews", `Changed since review: ${clip(changed.join(", "), 300)}`, "Run `librarian review <id>`."),
    );
  }
  return checks;
}

function sourceCheck({ id, status, errors, pending, lastCheckedAt }: SourceHealth): Check {
  const name = `source ${id}`;
  const sync = `\`librarian sources sync ${id}\``;
  if (status === "error") return warn(name, errors.join(" "), `Mend that, then run ${sync}.`);
  if (status === "unchecked") return warn(name, "It has not been checked yet.", `Run ${sync}.`);
  if (status === "pending") return warn(name, `${plural(pending.length, "change")} waiting`, `See them with ${sync}.`);
  return ok(name, `up to date when last checked, ${lastCheckedAt}`);
}

function upstreamCheck({ id, state, reason = "", tools, latencyMs }: UpstreamStatus): Check {
  const name = `upstream ${id}`;
  if (state === "available") return ok(name, `${plural(tools.length, "tool")}, listed in ${latencyMs} ms`);
  if (state === "disabled" || state === "unchecked") return ok(name, state);
  if (state === "unavailable")
    return warn(name, `unavailable (${reason})`, "Start the server, or correct its mcp.json.");
  return warn(name, state, reason);
}
