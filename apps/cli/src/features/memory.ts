import { memoryToolset } from "@librarian/mcp/memory";
import { conversationsOf } from "../conversations.ts";
import type { Feature } from "../feature.ts";
import { memoryAt, notesAt } from "../team.ts";

export const memory: Feature = {
  toolset: (app) =>
    memoryToolset({
      memoryAt: (folder) => memoryAt(app, folder),
      notesAt: (folder) => notesAt(app, folder),
      openConversations: () => app.get(conversationsOf),
      home: app.settings.HOME,
    }),

  async checks(app) {
    const { bundleChecks } = await import("@librarian/bundle/checks");
    const { BUNDLE_ROOT, GIT_AUTOCOMMIT: autocommit, LIBRARIAN_EXCLUDE, env } = app.settings;
    return bundleChecks(BUNDLE_ROOT, { autocommit, env }, LIBRARIAN_EXCLUDE);
  },
};
