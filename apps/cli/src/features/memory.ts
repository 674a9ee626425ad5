import { memoryToolset } from "@librarian/mcp/memory";
import type { Feature } from "../feature.ts";

export const memory: Feature = {
  toolset: (app) => memoryToolset(() => app.memory(), app.settings.HOME),

  async checks(app) {
    const { bundleChecks } = await import("@librarian/bundle/checks");
    return bundleChecks(app.settings.BUNDLE_ROOT, { autocommit: app.settings.GIT_AUTOCOMMIT, env: app.settings.env });
  },
};
