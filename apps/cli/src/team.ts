import type { Checkouts, CombinedNotes } from "@librarian/bundle/team";
import type { Memory } from "@librarian/memory";
import { checkoutAt } from "@librarian/memory/project";
import type { App } from "./app.ts";
import { meaningOf } from "./meaning.ts";

/** The personal bundle together with the notes and docs of the repository that `folder` is in. */
export async function notesAt(app: App, folder: string | undefined): Promise<CombinedNotes> {
  const checkouts = await app.get(openCheckouts);
  return checkouts.notesIn(folder === undefined ? undefined : checkoutAt(folder, app.settings.HOME));
}

/** The app's memory, for a caller who works in `folder`. */
export async function memoryAt(app: App, folder: string | undefined): Promise<Memory> {
  const [memory, notes] = await Promise.all([app.memory(), notesAt(app, folder)]);
  return { ...memory, notes };
}

async function openCheckouts(app: App): Promise<Checkouts> {
  const [{ Checkouts }, kb, meaning] = await Promise.all([
    import("@librarian/bundle/team"),
    app.kb(),
    app.get(meaningOf),
  ]);
  const { LIBRARIAN_HOME: home, env } = app.settings;
  return new Checkouts(kb, { home, env, meaning, watch: app.resident });
}
