import type { Check } from "@librarian/base/check";
import { messageOf, UserError } from "@librarian/base/errors";
import { clip, plural } from "@librarian/base/text";
import { type CatalogDigests, digestsOf } from "@librarian/capabilities/reading";
import { toServed } from "@librarian/capabilities/snapshot";
import { type Handshake, handshake } from "@librarian/net/handshake";
import { isLoopback, localUrl } from "@librarian/web";
import * as z from "zod";
import type { App } from "../app.ts";
import { capabilitiesOf } from "../features/capabilities.ts";
import { selectionOf } from "../snapshot-selection.ts";

const TIMEOUT_MS = 15_000;
const healthSchema = z.object({ status: z.literal("ok") });
const digestsSchema = z.object({ kind: z.enum(["folder", "snapshot"]), digests: z.record(z.string(), z.string()) });

interface Service {
  /** With no trailing slash. */
  url: string;
  headers: Record<string, string>;
}

/** Checks the web service or a Worker at an address, by default the one in the settings. It only reads. */
export async function serviceChecks(app: App, address?: string): Promise<Check[]> {
  const service = serviceAt(app, address);
  const health = await healthCheck(service);
  if (health.status === "fail") return [health];
  return [health, ...(await mcpChecks(service)), await catalogCheck(service, app)];
}

function serviceAt({ settings }: App, address = localUrl(settings.HOST, settings.PORT)): Service {
  const url = URL.parse(address);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new UserError("--url takes an address that starts with http:// or https://, such as http://127.0.0.1:3800.");
  }
  // The stored token opens this machine's memory, so no other host gets it.
  const isThisMachine = isLoopback(url.hostname) || url.origin === localUrl(settings.HOST, settings.PORT);
  const token = isThisMachine ? settings.MCP_TOKEN : process.env.MCP_TOKEN?.trim();
  if (token && !/^[ -~]+$/.test(token)) throw new UserError("MCP_TOKEN can hold only ASCII characters. Correct it.");
  return {
    url: url.origin + url.pathname.replace(/(\/(mcp|message|sse|health))?\/?$/, ""),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
  };
}

async function healthCheck({ url }: Service): Promise<Check> {
  const name = "Health";
  try {
    await getJson({ url, headers: {} }, "/health", healthSchema);
    return { name, status: "ok", detail: `${url} answers` };
  } catch (error) {
    const remedy = "Check the address. Start a service with `librarian web`; deploy a Worker and give it a token.";
    return { name, status: "fail", detail: `${url}/health: ${messageOf(error)}`, remedy };
  }
}

async function mcpChecks({ url, headers }: Service): Promise<Check[]> {
  const checks: Check[] = [];
  let answered: Handshake | undefined;
  for (const generation of ["2025", "2026"] as const) {
    const name = `MCP ${generation}`;
    try {
      answered = await handshake({ transport: "http", url: `${url}/mcp`, headers }, generation, TIMEOUT_MS);
      checks.push({ name, status: "ok", detail: `${answered.server} speaks ${answered.protocol}` });
    } catch (error) {
      const remedy = "Check that the service has an MCP_TOKEN, and give doctor the same one in its environment.";
      checks.push({ name, status: "fail", detail: messageOf(error), remedy });
    }
  }
  return answered ? [...checks, toolsCheck(answered)] : checks;
}

function toolsCheck({ tools }: Handshake): Check {
  const name = "Tools";
  if (tools.length === 0) {
    return { name, status: "fail", detail: "it lists none", remedy: "Check the service's LIBRARIAN_TOOLSETS." };
  }
  return { name, status: "ok", detail: `${plural(tools.length, "tool")}: ${clip(tools.join(", "), 600)}` };
}

async function catalogCheck(service: Service, app: App): Promise<Check> {
  const name = "Catalog";
  let served: CatalogDigests;
  try {
    served = await getJson(service, "/health/catalog", digestsSchema);
  } catch (error) {
    const remedy = "Correct any failure above. If the service is an older Librarian, restart it.";
    return { name, status: "warn", detail: `it could not be compared: ${messageOf(error)}`, remedy };
  }
  const root = app.settings.LIBRARIAN_CATALOG;
  const differences = differencesOf(served.digests, await digestsOnDisk(app, served.kind));
  if (differences.length === 0) {
    const count = plural(Object.keys(served.digests).length, "capability", "capabilities");
    return { name, status: "ok", detail: `${count}, as in ${root}` };
  }
  const remedy =
    served.kind === "snapshot"
      ? "Run `librarian snapshot` and `npx wrangler deploy` again."
      : "Start the service with the same LIBRARIAN_CATALOG.";
  return { name, status: "warn", detail: `it is not the one in ${root} (${differences.join("; ")})`, remedy };
}

/** The digests that a service of this kind would give, if it had the catalog that is on disk. */
async function digestsOnDisk(app: App, kind: CatalogDigests["kind"]): Promise<CatalogDigests["digests"]> {
  if (kind === "snapshot") return digestsOf((await selectionOf(app)).capabilities.map(toServed));
  const { catalog } = await app.get(capabilitiesOf);
  return digestsOf(catalog.allForAgents());
}

function differencesOf(served: CatalogDigests["digests"], onDisk: CatalogDigests["digests"]): string[] {
  const servedIds = new Set(Object.keys(served));
  const diskIds = new Set(Object.keys(onDisk));
  const groups = {
    changed: [...servedIds.intersection(diskIds)].filter((id) => served[id] !== onDisk[id]),
    "not served": [...diskIds.difference(servedIds)],
    "only served": [...servedIds.difference(diskIds)],
  };
  return Object.entries(groups).flatMap(([label, ids]) => (ids.length ? `${label}: ${clip(ids.join(", "), 300)}` : []));
}

async function getJson<T>({ url, headers }: Service, path: string, schema: z.ZodType<T>): Promise<T> {
  const response = await fetch(url + path, { headers, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
  const body = await response.json().catch(() => undefined);
  if (!response.ok) throw new Error(clip(`HTTP ${response.status}. ${body?.error ?? ""}`.trim(), 300));
  const { data } = schema.safeParse(body);
  if (!data) throw new Error("the answer is not Librarian's");
  return data;
}
