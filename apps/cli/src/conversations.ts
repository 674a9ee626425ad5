import type { Conversations } from "@librarian/conversations";
import type { Dreams } from "@librarian/memory/dreams";
import { isMuted, isProjectMuted } from "@librarian/memory/mute";
import { projectOf } from "@librarian/memory/project";
import type { App, Service } from "./app.ts";

/** It reads no transcript unless `LIBRARIAN_CONVERSATIONS` is set. */
export const conversationsOf: Service<Conversations> = async ({ settings, resident }) => {
  const { HOME, LIBRARIAN_HOME, env } = settings;
  const { Conversations } = await import("@librarian/conversations");
  // A muted shell says nothing about the conversations that were held in other shells.
  const muting = { HOME, LIBRARIAN_HOME, LIBRARIAN_MUTE: false };
  return new Conversations({
    home: LIBRARIAN_HOME,
    enabled: settings.LIBRARIAN_CONVERSATIONS,
    resident,
    async findFiles() {
      const { transcriptFiles } = await import("@librarian/clients/transcripts");
      return transcriptFiles({ home: HOME, env, platform: process.platform });
    },
    projectOf: (folder) => projectOf(folder, HOME),
    // The folder may be gone by now, so the project that it was in counts too.
    isMuted: ({ folder, project }) =>
      isMuted(muting, folder) || (project !== undefined && isProjectMuted(LIBRARIAN_HOME, project)),
  });
};

/** Why nothing is learned from conversations. Undefined when learning is on. */
export function whyNotLearning({ settings }: App): string | undefined {
  if (!settings.LIBRARIAN_CONVERSATIONS || !settings.LIBRARIAN_LEARN) {
    return `Learning is off, since it shows excerpts of your conversations to a model. To allow that, set LIBRARIAN_CONVERSATIONS=true and LIBRARIAN_LEARN=true in ${settings.file}.`;
  }
  return settings.LIBRARIAN_MUTE ? "Nothing is learned while LIBRARIAN_MUTE is set." : undefined;
}

/** Dreams, which also learn from conversations if that is on. */
export const dreamsOf: Service<Dreams> = async (app) => {
  const { settings } = app;
  const [{ Dreams, readSchedule }, memory] = await Promise.all([import("@librarian/memory/dreams"), app.memory()]);
  const excerptsSince = async (since: string) => (await app.get(conversationsOf)).moments(since);
  return new Dreams(memory, {
    home: settings.LIBRARIAN_HOME,
    schedule: readSchedule(settings),
    insights: settings.DREAM_INSIGHTS,
    learning: whyNotLearning(app) ? undefined : { clients: settings.LIBRARIAN_LEARN_FROM, excerptsSince },
  });
};
