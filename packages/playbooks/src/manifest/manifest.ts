import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import * as z from "zod";

const name = z.string().regex(/\S/, "must not be blank");
const texts = z.array(z.string());

const schema = z.strictObject({
  gotchas: texts.default([]),
  meta: z
    .strictObject({
      category: z.string().optional(),
      summary: z.string().optional(),
      paired_cli: z.string().optional(),
    })
    .default({}),
  tool_categories: z.array(z.strictObject({ name, tools: texts.default([]) })).default([]),
  workflows: z.array(z.strictObject({ title: name, body: z.string().default("") })).default([]),
  topics: z.array(z.strictObject({ name, title: z.string().optional(), body: z.string().default("") })).default([]),
  tool_aliases: z.array(z.strictObject({ tool: name, phrases: texts.default([]) })).default([]),
});

/** The curated part of a playbook. `comments` holds those of its TOML, by the section that they stood at. */
export type Manifest = z.infer<typeof schema> & { comments?: Record<string, string[]> };

/** A manifest's size as TOML or as JSON. */
const MAX_MANIFEST_BYTES = 256 * 1024;

const SEE_SCHEMA = 'librarian_help(server="librarian", topic="manifest_schema") shows the format.';

/** Checks a manifest given as data. A key that it does not know is refused, since it would be lost. */
export function toManifest(data: unknown): Manifest {
  const result = schema.safeParse(withoutNulls(data, 3));
  if (!result.success) {
    const problems = result.error.issues.slice(0, 8).map(describe);
    throw new UserError(`The manifest is not valid.\n${problems.join("\n")}\n${SEE_SCHEMA}`);
  }
  const manifest = result.data;
  if (!contentsOf(manifest)) throw new UserError(`The manifest is empty. ${SEE_SCHEMA}`);
  return manifest;
}

/** Refuses a manifest's source when it is too large. */
export function checkManifestSize(source: string): void {
  if (Buffer.byteLength(source) <= MAX_MANIFEST_BYTES) return;
  throw new UserError(`The manifest is over ${MAX_MANIFEST_BYTES / 1024} KiB. Shorten it, and link to long documents.`);
}

/** The manifest as the object that `toManifest` takes, without its empty sections. */
export function toObject({ comments: _, ...sections }: Manifest): Record<string, object> {
  const filled = Object.entries(sections).filter(([, value]) =>
    Object.values(value).some((item) => item !== undefined),
  );
  return Object.fromEntries(filled);
}

/** "a summary, 2 gotchas, 1 workflow", or "" for an empty manifest. */
export function contentsOf(manifest: Manifest): string {
  const counted = (items: unknown[], noun: string, nouns?: string) => items.length && plural(items.length, noun, nouns);
  const parts = [
    manifest.meta.summary?.trim() && "a summary",
    manifest.meta.category?.trim() && "a category",
    manifest.meta.paired_cli?.trim() && "a paired CLI",
    counted(manifest.gotchas, "gotcha"),
    counted(manifest.workflows, "workflow"),
    counted(manifest.tool_categories, "tool category", "tool categories"),
    counted(manifest.topics, "topic"),
    counted(manifest.tool_aliases, "alias list"),
  ];
  return parts.filter(Boolean).join(", ");
}

/** The tools that a manifest files under a category or gives aliases. */
export function toolsNamedIn(manifest: Manifest): string[] {
  const aliased = manifest.tool_aliases.map((alias) => alias.tool);
  return [...new Set([...manifest.tool_categories.flatMap((category) => category.tools), ...aliased])];
}

/** Models send null for a field that they leave out. */
function withoutNulls(data: unknown, depth: number): unknown {
  if (depth === 0 || typeof data !== "object" || data === null || data instanceof Date) return data;
  if (Array.isArray(data)) return data.map((item) => withoutNulls(item, depth - 1));
  const given = Object.entries(data).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key, withoutNulls(value, depth - 1)]));
}

function describe(issue: z.core.$ZodIssue): string {
  const place = z.core.toDotPath(issue.path) || "the top level";
  if (issue.code !== "unrecognized_keys") return `- ${place}: ${issue.message}`;
  const rootKey = issue.keys.find((key) => Object.hasOwn(schema.shape, key));
  if (!rootKey) return `- ${place}: unknown key ${issue.keys.slice(0, 5).join(", ")}`;
  return (
    `- \`${rootKey}\` is inside ${place}, but belongs at the top level. In TOML every key after a [section] header ` +
    `is part of that section, so move \`${rootKey}\` above the first header.`
  );
}
