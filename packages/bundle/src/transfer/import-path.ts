import { closeSync, existsSync, openSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { fromExport, readExportJson } from "./from-export.ts";
import { type FolderOptions, fromFolder } from "./from-folder.ts";
import { fromHermes, HERMES_FILES } from "./from-hermes.ts";
import { type ImportSource, type ProposalOutcome, type Strategy, stageImport } from "./import.ts";

const CHOICES = "Name an export (.json), a Markdown file or folder, or Hermes's memories folder.";

/** Stages whatever `path` is: an export, a Markdown file or folder, or Hermes's memory. */
export async function importPath(
  kb: KnowledgeBase,
  path: string,
  options: FolderOptions & { strategy?: Strategy } = {},
): Promise<ProposalOutcome> {
  if (!existsSync(path)) throw new UserError(`${path} does not exist. ${CHOICES}`, "not-found");
  const stage = (source: ImportSource): Promise<ProposalOutcome> => stageImport(kb, source, options.strategy);
  const real = realpathSync(path);
  if (statSync(real).isDirectory()) {
    if (`${real}/`.startsWith(`${kb.root}/`) || kb.root.startsWith(`${real}/`)) {
      throw new UserError(`${path} overlaps the bundle itself (${kb.root}). Name a folder outside it.`);
    }
    const memories = hermesFiles(real);
    return stage(memories.length ? fromHermes(memories, options) : fromFolder(real, options));
  }
  if (HERMES_FILES.includes(basename(path))) return stage(fromHermes([path], options));
  if (/\.md$/i.test(real)) return stage(fromFolder(dirname(real), options, basename(real)));
  if (options.into) throw new UserError("An export keeps its own paths, so it cannot be imported into a folder.");
  const descriptor = openSync(real, "r");
  try {
    return await stage(fromExport(readExportJson(descriptor), basename(path)));
  } catch (error) {
    throw error instanceof SyntaxError ? new UserError(`${path} is not JSON (${error.message}). ${CHOICES}`) : error;
  } finally {
    closeSync(descriptor);
  }
}

/** The memory files of a Hermes profile, or of a folder that holds no other Markdown. */
function hermesFiles(top: string): string[] {
  const isProfile = existsSync(join(top, "config.yaml")) && existsSync(join(top, "memories"));
  const folder = isProfile ? join(top, "memories") : top;
  const others = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => !HERMES_FILES.includes(entry.name) && (entry.isDirectory() || /\.md$/i.test(entry.name)),
  );
  const files = HERMES_FILES.map((name) => join(folder, name)).filter((file) => existsSync(file));
  if (isProfile && files.length === 0) throw new UserError(`Hermes has saved no memories in ${folder} yet.`);
  return isProfile || others.length === 0 ? files : [];
}
