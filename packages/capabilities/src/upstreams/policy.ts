import { messageOf } from "@librarian/base/errors";
import type { Connection } from "@librarian/net/mcp";
import type { Capability } from "../catalog/capability.ts";
import { awaitsReview } from "../catalog/review.ts";
import { fileOf } from "../catalog/served.ts";
import type { Environment } from "../options.ts";
import { connectionOf, type Declaration, readDeclaration, transportOf, variablesOf } from "./declaration.ts";

/** Librarian's own credentials, which are never passed to an upstream. */
const OWN_CREDENTIALS = ["AUTH_TOKEN", "MCP_TOKEN"];
/** Set for each command that is started. A Librarian among them would otherwise start itself without end. */
const IS_UPSTREAM = "LIBRARIAN_UPSTREAM";
/** Shorter values, such as a port or `true`, are not hidden, because they also occur in ordinary text. */
const SHORTEST_HIDDEN = 6;

/** Whether an upstream may be contacted. Only `allowed` has a connection. */
export type Permission = { transport?: Connection["transport"]; variables: string[] } & (
  | { state: "allowed"; connection: Connection }
  | { state: "blocked" | "disabled" | "invalid" | "unconfigured"; reason: string }
);

/** Decides from the files alone. A reason names variables, never their values. */
export function permissionFor(capability: Capability, env: Environment): Permission {
  const { id, folder, review } = capability;
  const { location, layer } = fileOf(capability, "mcp.json");
  let declaration: Declaration;
  try {
    declaration = readDeclaration(location);
  } catch (error) {
    return { state: "invalid", reason: messageOf(error), variables: [] };
  }
  const variables = variablesOf(declaration);
  const facts = { transport: transportOf(declaration), variables };
  const refuse = (state: Exclude<Permission["state"], "allowed">, reason: string): Permission => ({
    ...facts,
    state,
    reason,
  });

  if (declaration.disabled || declaration.enabled === false) return refuse("disabled", "Its mcp.json turns it off.");
  if (env[IS_UPSTREAM]) return refuse("disabled", "This Librarian is itself an upstream.");
  if (declaration.command && layer === "upstream") {
    return refuse(
      "blocked",
      `An imported command is never run. To run it, write your own mcp.json in ${folder}/overrides/.`,
    );
  }
  if (awaitsReview(capability))
    return refuse("blocked", `It is ${review}. A person can run \`librarian review ${id}\`.`);
  const own = variables.find((name) => OWN_CREDENTIALS.includes(name));
  if (own) return refuse("blocked", `${own} is Librarian's own credential. Use another variable.`);
  const missing = variables.filter((name) => !env[name]);
  if (missing.length > 0)
    return refuse("unconfigured", `Set ${missing.join(", ")} in Librarian's .env, then restart it.`);
  const connection = connectionOf(declaration, location, env);
  if (connection.transport === "stdio") connection.env[IS_UPSTREAM] = "1";
  return { ...facts, state: "allowed", connection };
}

/** A copy of what an upstream sent, with the value of each of these variables replaced by its name. */
export function withoutValues<T>(sent: T, variables: string[], env: Environment): T {
  const names = new Map<string, string>();
  for (const name of variables) {
    const value = env[name] ?? "";
    const spellings = [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)];
    if (value.length >= SHORTEST_HIDDEN) for (const spelling of spellings) names.set(spelling, name);
  }
  if (names.size === 0) return sent;
  const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((value) => RegExp.escape(value)).join("|"), "g");
  return JSON.parse(JSON.stringify(sent), function (this: object, key, inner) {
    if (typeof inner !== "string" || (isStructure(this, key) && !names.has(inner))) return inner;
    return inner.replace(pattern, (value) => placeholder(names.get(value) ?? ""));
  });
}

/** The variable whose placeholder an agent has copied from a result into its arguments, if any. */
export function placeholderIn(args: Record<string, unknown>, variables: string[]): string | undefined {
  const text = JSON.stringify(args);
  return variables.find((name) => text.includes(placeholder(name)));
}

function placeholder(name: string): string {
  return `[env:${name}]`;
}

/** Whether a field is a tool's name, a type or binary data. Values are not hidden there, since that would break it. */
function isStructure(holder: object, key: string): boolean {
  return key === "name" ? "inputSchema" in holder : ["type", "data", "blob"].includes(key);
}
