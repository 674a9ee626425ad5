import { dirname, resolve } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { Connection } from "@librarian/net/mcp";
import { z } from "zod";
import { parseJson, readJson } from "../catalog/json-file.ts";
import type { Environment } from "../options.ts";

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const serverSchema = z
  .object({
    name: z.string().optional(),
    description: z.string().optional(),
    type: z.string().optional(),
    transport: z.string().optional(),
    enabled: z.boolean().optional(),
    disabled: z.boolean().optional(),
    url: z.string().min(1).optional(),
    headers: z.record(z.string(), text).optional(),
    command: z.string().min(1).optional(),
    args: z.array(text).optional(),
    env: z.record(z.string(), text).optional(),
    cwd: z.string().optional(),
  })
  .refine(({ url, command }) => !url !== !command, "must declare one server, with either `url` or `command`");

/** Also accepts a client's `{"mcpServers": {...}}` that holds exactly one server. */
const declarationSchema = z.preprocess((value) => {
  const servers = Object.values((value as { mcpServers?: object } | null)?.mcpServers ?? {});
  return servers.length === 1 ? servers[0] : value;
}, serverSchema);

/** A capability's `mcp.json`, with its variables not yet filled in. */
export type Declaration = z.infer<typeof serverSchema>;

export function readDeclaration(file: string): Declaration {
  const declaration = readJson(file, declarationSchema);
  if (!declaration) throw new UserError(`${file} is gone.`, "not-found");
  return declaration;
}

/** `env:NAME` as a whole value or its last word (`Bearer env:TOKEN`); `${NAME}` and `${env:NAME}` anywhere. */
const VARIABLE = /(?<=^|\s)env:([A-Za-z_]\w*)$|\$\{(?:env:)?([A-Za-z_]\w*)\}/g;

/** The names of the variables that a declaration uses. */
export function variablesOf({ url, headers, command, args, env, cwd }: Declaration): string[] {
  const values = [url, command, cwd, ...(args ?? []), ...Object.values(headers ?? {}), ...Object.values(env ?? {})];
  const matches = values.flatMap((value) => [...(value ?? "").matchAll(VARIABLE)]);
  return [...new Set(matches.map(([, word, braced]) => word ?? braced ?? ""))];
}

export function transportOf({ command, type, transport }: Declaration): Connection["transport"] {
  if (command) return "stdio";
  return type === "sse" || transport === "sse" ? "sse" : "http";
}

/** How to reach the server. A command runs in the folder of its `mcp.json`. */
export function connectionOf(declaration: Declaration, file: string, variables: Environment): Connection {
  const fill = (value: string) => value.replace(VARIABLE, (_, word, braced) => variables[word ?? braced] ?? "");
  const fillEach = (values: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(value)]));
  const { url = "", headers, command = "", args = [], env, cwd = "." } = declaration;
  const transport = transportOf(declaration);
  if (transport !== "stdio") return { transport, url: fill(url), headers: fillEach(headers) };
  const folder = resolve(dirname(file), fill(cwd));
  return { transport, command: fill(command), args: args.map(fill), env: fillEach(env), cwd: folder };
}

/**
 * The declaration as JSON that is safe to show: variables keep their names, and what may be a key is hidden.
 * The file is read unless its `bytes` are given.
 */
export function maskedDeclaration(file: string, bytes?: Uint8Array): string {
  let declaration: Declaration;
  try {
    declaration = bytes ? parseJson(bytes, declarationSchema, file) : readDeclaration(file);
  } catch (error) {
    return `${JSON.stringify({ error: (error as UserError).message }, null, 2)}\n`;
  }
  const mask = (value: string) => (/^(\w+ )?$/.test(value.replace(VARIABLE, "")) ? value : "[hidden]");
  const maskEach = (values?: Record<string, string>) =>
    values && Object.fromEntries(Object.entries(values).map(([name, value]) => [name, mask(value)]));
  const { url, headers, command, args, env } = declaration;
  const address = URL.parse(url ?? "");
  const masked = {
    ...declaration,
    url: url && (address?.host ? `${address.origin}/…` : mask(url)),
    headers: maskEach(headers),
    command: command?.replace(/\s.*/s, " [hidden]"),
    args: args?.map(mask),
    env: maskEach(env),
    // A variable inside a hidden value is sent too, which a reviewer must know.
    variables: variablesOf(declaration),
  };
  return `${JSON.stringify(masked, null, 2)}\n`;
}
