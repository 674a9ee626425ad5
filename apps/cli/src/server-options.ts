import { readOverview } from "@librarian/bundle/overview";
import type { ServerOptions } from "@librarian/mcp";
import { isMuted } from "@librarian/memory/mute";
import { pinsForInstructions } from "@librarian/memory/pin-instructions";
import { projectOf } from "@librarian/memory/project";
import type { App } from "./app.ts";
import { FEATURES } from "./features/index.ts";
import { collectAfterCall, collectAll } from "./garbage.ts";
import { notesAt } from "./team.ts";

/** How long after a change the overview for the next server is saved. */
const OVERVIEW_DELAY_MS = 3000;

/** The public server's options, over stdio and HTTP. `folder` is where the client works, if that is known. */
export function serverOptions(app: App, folder?: string): ServerOptions {
  const { LIBRARIAN_TOOLSETS, LIBRARIAN_WAIT } = app.settings;
  return {
    version: app.version,
    toolsets: FEATURES.flatMap((feature) => feature.toolset?.(app) ?? []),
    only: LIBRARIAN_TOOLSETS,
    waitMs: LIBRARIAN_WAIT,
    folder,
    overview: () => overviewFor(app, folder),
    // Whatever fails here fails again in the first call, which can report it.
    onListed() {
      app.get(keepOverview).catch(() => {});
      indexCheckout(app, folder).catch(() => {});
    },
    onCalled: collectAfterCall,
  };
}

/** The pins come first, since the end of `instructions` may be cut. A client with hooks has them in its brief. */
function overviewFor({ settings }: App, folder?: string): string {
  const project = folder && projectOf(folder, settings.HOME);
  const pins = !settings.LIBRARIAN_HAS_HOOKS && pinsForInstructions(settings.BUNDLE_ROOT, project);
  const overview = readOverview(settings.BUNDLE_ROOT, project);
  return pins && maySpeak(settings, folder) ? `${pins}\n${overview}` : overview;
}

/** A damaged record of what is muted counts as muted. It must not keep the server from starting. */
function maySpeak(settings: App["settings"], folder = "/"): boolean {
  try {
    return !isMuted(settings, folder);
  } catch {
    return false;
  }
}

/** Sweeps a checkout's notes ahead of the first call. They are watched from then on, so hooks follow a pull too. */
async function indexCheckout(app: App, folder?: string): Promise<void> {
  const { repo } = await notesAt(app, folder);
  await repo?.fingerprint();
}

/** Sweeps the bundle ahead of the first call, and keeps the overview in step with it. */
async function keepOverview(app: App): Promise<{ close(): Promise<void> }> {
  const kb = await app.kb();
  let timer: Timer | undefined;
  const save = (): Promise<void> => {
    clearTimeout(timer);
    timer = undefined;
    return kb.saveOverview().catch(() => {});
  };
  let ready = false;
  void save().then(() => {
    ready = true;
    collectAll();
  });
  const stop = kb.onChange(() => {
    timer ??= setTimeout(save, OVERVIEW_DELAY_MS).unref();
  });
  return {
    async close() {
      stop();
      if (timer && ready) await save();
    },
  };
}
