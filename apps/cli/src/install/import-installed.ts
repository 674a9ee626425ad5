import { basename } from "node:path";
import { importClientFiles } from "@librarian/bundle/from-clients";
import type { ProposalOutcome } from "@librarian/bundle/transfer";
import { type MemoryFile, memoryFiles } from "@librarian/clients/memory-files";
import { projectOf } from "@librarian/memory/project";
import type { App } from "../app.ts";

export function installedMemoryFiles({ settings }: App): MemoryFile[] {
  return memoryFiles({ home: settings.HOME, env: settings.env, platform: process.platform });
}

/** Stages the memory files that the user's clients keep, each with its project, as one proposal. */
export async function importInstalled(app: App, keepSecrets = false): Promise<ProposalOutcome> {
  const { HOME } = app.settings;
  const found = installedMemoryFiles(app);
  if (found.length === 0) {
    return { ran: false, reason: "Found no memory files of Claude Code, Codex, Gemini CLI, Hermes or OMP." };
  }
  const files = found.map(({ client, file, project }) => ({
    client,
    file,
    origin: file.startsWith(`${HOME}/`) ? `~${file.slice(HOME.length)}` : file,
    project: project && projectName(project, HOME),
  }));
  const lost = new Set(found.flatMap(({ project }) => (project && !project.folder ? project.slug : [])));
  const remarks = [...lost].map((slug) => `The folder of ${slug} is gone, so its notes have that as their project.`);
  return importClientFiles(await app.kb(), files, { keepSecrets, remarks });
}

/** Memory that was kept for one folder never becomes global, even if that folder is no repository or is gone. */
function projectName({ slug, folder }: NonNullable<MemoryFile["project"]>, home: string): string {
  return (folder && (projectOf(folder, home) ?? basename(folder))) || slug;
}
