import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { z } from "zod";
import { LOCAL, slugOf } from "../catalog/id.ts";
import { checked, readJson, writeJson } from "../catalog/json-file.ts";
import { UPDATE_POLICIES } from "../catalog/records.ts";

const SOURCE_ID = /^[A-Za-z0-9][\w.-]*$/;
const repository = z.string().regex(/^[A-Za-z0-9][\w-]*\/(?!\.+$)[\w.-]+$/, "must be owner/name");
const ref = z
  .string()
  .regex(/^[^-+\s:^~?*[\\][^\s:^~?*[\\]*$/, "must be a branch, a tag or a full commit id")
  .optional();

const common = {
  schemaVersion: z.literal(1).optional(),
  id: z.string().regex(SOURCE_ID, "must be letters, digits, dots and hyphens"),
  update: z.enum(UPDATE_POLICIES).default("review"),
  namespace: z
    .string()
    .refine((name) => slugOf(name) !== "", "must hold a Latin letter or a digit")
    .refine((name) => slugOf(name) !== LOCAL, `"${LOCAL}" is kept for your own capabilities`)
    .optional(),
  roots: z.array(z.string().refine((root) => !root.split("/").includes(".."), "must not hold ..")).default([]),
  include: z.array(z.string()).default([]),
  exclude: z.array(z.string()).default([]),
  maxFileBytes: z
    .int()
    .positive()
    .default(512 * 1024),
  maxFiles: z.int().positive().default(200),
  downloadBinaries: z.boolean().default(false),
  notes: z.unknown().optional(),
};

const sourceSchema = z.discriminatedUnion("type", [
  z.looseObject({ ...common, type: z.literal("github"), repository, ref }),
  z.looseObject({ ...common, type: z.literal("git"), url: z.string().min(1), ref }),
  z
    .looseObject({
      ...common,
      type: z.literal("folder"),
      paths: z.array(z.string().min(1)).default([]),
      installed: z.boolean().default(false),
    })
    .refine(({ paths, installed }) => installed || paths.length > 0, { path: ["paths"], error: "must name a folder" }),
  z.looseObject({
    ...common,
    type: z.literal("web-catalog"),
    url: z.url({ protocol: /^https?$/ }),
    allowedRepositories: z.array(repository).default([]),
  }),
]);

/** A declared source, with its defaults filled in. */
export type Source = z.infer<typeof sourceSchema>;
/** A source as it is written in `sources/<id>.json`. */
export type SourceDefinition = z.input<typeof sourceSchema>;

/** The catalog's sources, in id order. A file that is wrong is listed in `broken`, and the others still load. */
export function readSources(root: string): { sources: Source[]; broken: { id: string; error: string }[] } {
  const folder = join(root, "sources");
  const sources: Source[] = [];
  const broken: { id: string; error: string }[] = [];
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.json$/i.test(name)) : [];
  for (const name of names.sort()) {
    const id = name.slice(0, -".json".length);
    const file = join(folder, name);
    try {
      const source = readJson(file, sourceSchema);
      if (source?.id !== id) throw new UserError(`${file}: id must be "${id}", like the file's name.`);
      refuseUnknownFields(source, file);
      sources.push(source);
    } catch (error) {
      broken.push({ id, error: messageOf(error) });
    }
  }
  return { sources, broken };
}

/** Refuses a misspelt field, since ignoring it could import what the user meant to keep out. Other fields are allowed. */
function refuseUnknownFields(source: Source, file: string): void {
  const known = [...Object.keys(common), "ref", "allowedRepositories"];
  for (const field of Object.keys(source)) {
    const stem = (name: string) => name.toLowerCase().replace(/[-_]|s$/g, "");
    const meant = field === "branch" ? "ref" : known.find((name) => stem(name) === stem(field));
    if (meant && meant !== field) throw new UserError(`${file}: unknown field "${field}". Write "${meant}".`);
  }
}

/** Declares a source and returns its file. Nothing is fetched. */
export function declareSource(root: string, definition: SourceDefinition): string {
  const { id } = checked(definition, sourceSchema, "The source is not valid");
  if ("ref" in definition && definition.type === "folder")
    throw new UserError("A plain folder has no refs. Leave --ref out.");
  const file = join(root, "sources", `${id}.json`);
  if (existsSync(file)) throw new UserError(`${file} exists. Edit it, or choose another id.`, "conflict");
  writeJson(file, { schemaVersion: 1, ...definition });
  return file;
}

/** Deletes a source's file. What was imported from it stays. */
export function removeSource(root: string, id: string): void {
  const { sources, broken } = readSources(root);
  if (![...sources, ...broken].some((source) => source.id === id))
    throw new UserError("There is no such source.", "not-found");
  rmSync(join(root, "sources", `${id}.json`));
}

/** An address fit to store and show: no user name, password or query. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b(https?:\/\/)(?:[^\s/]*@)?([^\s?#'"]*)[^\s'"]*/gi, "$1$2")
    .replace(/(:\/\/[^\s/:]*):[^\s/]*@/g, "$1@");
}

/** Where a source points, for a person to read. */
export function addressOf(source: Source): string {
  if (source.type === "github") return `github.com/${source.repository}`;
  if (source.type !== "folder") return withoutCredentials(source.url);
  return [...source.paths, ...(source.installed ? ["your clients' skill folders"] : [])].join(", ");
}
