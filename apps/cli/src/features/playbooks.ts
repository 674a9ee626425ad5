import { userInfo } from "node:os";
import { playbooksToolset } from "@librarian/mcp/playbooks";
import type { Playbooks, PlaybooksOptions } from "@librarian/playbooks";
import type { App, Service } from "../app.ts";
import type { Feature } from "../feature.ts";
import { meaningOf } from "../meaning.ts";
import { notesAt } from "../team.ts";

/** One for the process, whatever the transport: it holds the confirm tokens and the probes under way. */
export const playbooksOf: Service<Playbooks> = async (app) => {
  const probeTimeoutMs = app.settings.LIBRARIAN_PROBE_TIMEOUT;
  const [{ Playbooks }, kb, meaning] = await Promise.all([
    import("@librarian/playbooks"),
    app.kb(),
    app.get(meaningOf),
  ]);
  return new Playbooks({
    kb,
    notesAt: (folder) => notesAt(app, folder),
    machine: machineOf(app),
    actor: app.actor,
    probeTimeoutMs,
    meaning,
  });
};

function machineOf({ settings }: App): PlaybooksOptions["machine"] {
  return { home: settings.HOME, env: settings.env, platform: process.platform };
}

export const playbooks: Feature = {
  toolset: (app) => playbooksToolset(() => app.get(playbooksOf)),

  async routes(app) {
    const { serverRoutes } = await import("@librarian/web/routes/servers");
    return serverRoutes(() => app.get(playbooksOf), `human:${userInfo().username}`);
  },

  async checks(app) {
    const { checkPlaybooks } = await import("@librarian/playbooks");
    return checkPlaybooks(app.settings.BUNDLE_ROOT, { ...machineOf(app), project: app.projectFolder });
  },
};
