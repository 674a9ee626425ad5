import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { namesIn, readBytes, writeAtomically } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import * as z from "zod";
import type { WorkerOptions } from "./main.ts";

/** Marks a folder as a snapshot's, and holds the hashes of what was written there. */
const RECORD = ".librarian-snapshot.json";
const recordSchema = z.object({ version: z.literal(1), hashes: z.array(z.string()) });
/** A folder that holds only these counts as empty. */
const HARMLESS = [".git", ".DS_Store"];

const WRANGLER_CONFIG = {
  name: "librarian-catalog",
  main: "worker/index.js",
  compatibility_date: "2026-04-01",
  compatibility_flags: ["nodejs_compat"],
  no_bundle: true,
  rules: [
    { type: "ESModule", globs: ["librarian.js"], fallthrough: true },
    { type: "Text", globs: ["snapshot.json"], fallthrough: true },
  ],
};

/** These are written when they are missing. From then on they are the person's. */
const STARTING_FILES = {
  "wrangler.json": `${JSON.stringify(WRANGLER_CONFIG, null, 2)}\n`,
  ".gitignore": ".dev.vars*\n.env*\n.wrangler/\nnode_modules/\n",
  ".gitattributes": "worker/* -text linguist-generated\n",
};
const WRANGLER_CONFIGS = ["wrangler.json", "wrangler.jsonc", "wrangler.toml"];

/**
 * Writes a project for `wrangler deploy` into a new or empty folder, or updates the one that is there. `code` is the
 * built Worker. If a file that it did not write would be replaced, it throws and writes nothing.
 */
export function writeProject(folder: string, code: Uint8Array, { snapshot, ...settings }: WorkerOptions): void {
  const generated = Object.entries({
    "worker/index.js": entryModule(settings),
    "worker/librarian.js": code,
    "worker/snapshot.json": snapshot,
  });
  const ours = writtenHashes(folder);
  const present = generated.flatMap(([path]) => hashIfOurs(join(folder, path), ours) ?? []);
  const coming = generated.map(([, content]) => sha256(content));
  // The record goes first and covers the old files too, so that a run which is cut short can be repeated.
  const record: z.infer<typeof recordSchema> = { version: 1, hashes: [...new Set([...coming, ...present])] };
  writeAtomically(join(folder, RECORD), `${JSON.stringify(record, null, 2)}\n`);
  for (const [path, content] of generated) writeAtomically(join(folder, path), content);
  for (const [path, content] of Object.entries(STARTING_FILES)) {
    const spellings = WRANGLER_CONFIGS.includes(path) ? WRANGLER_CONFIGS : [path];
    if (!spellings.some((name) => existsSync(join(folder, name)))) writeAtomically(join(folder, path), content);
  }
}

function entryModule(settings: Omit<WorkerOptions, "snapshot">): string {
  return `// Written by \`librarian snapshot\`, like all in this folder. To change it, run that again.
import { createWorker } from "./librarian.js";
import snapshot from "./snapshot.json";

export default createWorker({ snapshot, isPublic: ${settings.isPublic}, version: ${JSON.stringify(settings.version)} });
`;
}

/** The hashes of what earlier snapshots wrote in a folder. Throws unless the folder is a snapshot's, empty or missing. */
function writtenHashes(folder: string): string[] {
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new UserError(`${folder} is a file. Name a new or empty folder.`, "conflict");
  }
  const record = readBytes(join(folder, RECORD));
  if (!record) {
    if (namesIn(folder).every((name) => HARMLESS.includes(name))) return [];
    throw new UserError(`${folder} holds other files, so nothing was written. Name a new or empty folder.`, "conflict");
  }
  try {
    return recordSchema.parse(JSON.parse(record.toString())).hashes;
  } catch {
    const cause = `${join(folder, RECORD)} is damaged or comes from a later Librarian`;
    throw new UserError(`${cause}, so nothing was written. Name a new or empty folder.`, "conflict");
  }
}

/** A file's hash, or undefined when it is missing. Throws when a person has changed it. */
function hashIfOurs(file: string, ours: string[]): string | undefined {
  const bytes = readBytes(file);
  if (!bytes) return undefined;
  const hash = sha256(bytes);
  if (ours.includes(hash)) return hash;
  throw new UserError(`${file} was changed by hand, so nothing was written. Move it away, then try again.`, "conflict");
}
