import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { tableAt } from "./document.ts";
import { claudeCodeFile, claudeFolder } from "./known/claude-code.ts";
import { codexFolder } from "./known/codex.ts";
import { geminiFolder } from "./known/gemini.ts";
import { hostOf, profilesOf } from "./profiles.ts";
import { namesIn, Scan } from "./scan.ts";
import type { ClientId, Machine } from "./types.ts";

/** A file in which a client keeps its own memory or its user's standing instructions. */
export interface MemoryFile {
  client: ClientId;
  file: string;
  /** For one project's memory: the client's spelling of the project's folder, and that folder if it still exists. */
  project?: { slug: string; folder?: string };
}

/** The memory files of the user's clients that hold something. Those inside a project's checkout are not among them. */
export function memoryFiles(machine: Machine): MemoryFile[] {
  const host = hostOf(machine);
  const named = (client: ClientId, folder: string, names: string[]): MemoryFile[] =>
    names.map((name) => ({ client, file: join(folder, name) }));
  const files = [
    ...claudeCodeFiles(machine),
    ...named("codex", codexFolder(machine), [
      "AGENTS.md",
      "AGENTS.override.md",
      "memories/memory_summary.md",
      "memories/MEMORY.md",
    ]),
    ...named("gemini", geminiFolder(machine), ["GEMINI.md"]),
    ...profilesOf(host, "hermes").flatMap(({ folder }) =>
      named("hermes", join(folder, "memories"), ["MEMORY.md", "USER.md"]),
    ),
    ...profilesOf(host, "omp").flatMap(({ folder }) => ompFiles(join(folder, "memories"))),
  ];
  return files.filter(({ file }) => existsSync(file) && statSync(file).isFile() && statSync(file).size > 0);
}

function claudeCodeFiles(machine: Machine): MemoryFile[] {
  const client = "claude-code";
  const root = claudeFolder(machine);
  const spell = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");
  const known = Object.keys(tableAt(new Scan(client, machine).read(claudeCodeFile(machine)), "projects"));
  const global = [join(root, "CLAUDE.md"), ...markdownUnder(join(root, "rules"))];
  const ofProjects = namesIn(join(root, "projects")).flatMap((slug) => {
    const files = markdownUnder(join(root, "projects", slug, "memory"));
    if (files.length === 0) return [];
    const folder = known.find((path) => spell(path) === slug && existsSync(path)) ?? folderSpelt(slug, spell);
    return files.map((file) => ({ file, project: { slug, folder } }));
  });
  return [...global.map((file) => ({ file })), ...ofProjects].map((found) => ({ client, ...found }));
}

function ompFiles(memories: string): MemoryFile[] {
  return namesIn(memories).flatMap((slug) => {
    const folder = folderSpelt(slug.replace(/^-|--$/g, ""), (path) => path.replace(/[/\\:]/g, "-"));
    return ["MEMORY.md", "memory_summary.md", "learned.md"].map((name) => ({
      client: "omp" as const,
      file: join(memories, slug, name),
      project: { slug, folder },
    }));
  });
}

/** The folder that a client spells as `slug`. A dash may stand for a slash or for itself, so the disk has to tell. */
function folderSpelt(slug: string, spell: (path: string) => string, from = "/"): string | undefined {
  if (spell(from) === slug) return from;
  const onTheWay = everyNameIn(from)
    .map((name) => join(from, name))
    .filter((path) => `${slug}-`.startsWith(`${spell(path)}-`));
  return onTheWay.map((path) => folderSpelt(slug, spell, path)).find(Boolean);
}

function everyNameIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Rules are often links into a shared folder, so links are followed. The depth is limited in case they form a loop. */
function markdownUnder(cwd: string): string[] {
  return glob.sync("**/*.md", { cwd, absolute: true, deep: 6, suppressErrors: true }).sort();
}
