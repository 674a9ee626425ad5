import { existsSync } from "node:fs";
import { within } from "@librarian/base/jobs";
import { isDamaged, ReadOnlyNotes } from "@librarian/bundle/read-only";
import type { HookClient, HookEvent } from "@librarian/clients/hook-events";
import { isMuted } from "@librarian/memory/mute";
import { checkoutAt, projectOf, projectRoot } from "@librarian/memory/project";
import {
  briefOf,
  claimBrief,
  claimItems,
  forEdit,
  forFailure,
  forPrompt,
  holdsBrief,
  type Item,
  type Listener,
  printBlock,
} from "@librarian/memory/recall";
import type { App } from "../app.ts";
import { servedMeaningOf } from "../meaning.ts";
import { lastConversation } from "./last-conversation.ts";
import { warmInBackground } from "./warm.ts";

const LAST_CONVERSATION_MS = 1000;

/** The text to add to a conversation at an event, if there is any. What it gives is logged, and not given again. */
export async function answerEvent(app: App, client: HookClient, event: HookEvent): Promise<string | undefined> {
  const { BUNDLE_ROOT: root, LIBRARIAN_EXCLUDE: exclude, LIBRARIAN_HOME: home } = app.settings;
  if (app.settings.LIBRARIAN_MUTE && app.settings.LIBRARIAN_CONVERSATIONS && event.session) {
    const { muteSession } = await import("@librarian/conversations");
    await muteSession(home, event.session);
  }
  if (!existsSync(root) || isMuted(app.settings, event.cwd)) return undefined;
  const meaning = await servedMeaningOf(app);
  let bundle: ReadOnlyNotes | undefined;
  let isIndexDamaged = false;
  try {
    bundle = ReadOnlyNotes.open({ root, exclude, meaning, home, checkout: checkoutAt(event.cwd, app.settings.HOME) });
    const project = projectOf(event.cwd, app.settings.HOME);
    // Pins can be found without an index. The right note for a prompt cannot.
    if (!bundle || (!bundle.hasIndex && event.moment.kind !== "start")) return undefined;
    return await answerFrom({ bundle, project, client }, app, event);
  } catch (error) {
    isIndexDamaged = isDamaged(error);
    throw error;
  } finally {
    bundle?.close();
    const needsIndex = isIndexDamaged || bundle?.isSweepDue;
    if (needsIndex || meaning?.wasDown || event.name === "SessionStart") warmInBackground(app, event.cwd);
  }
}

async function answerFrom(
  listener: Listener & { client: string },
  app: App,
  event: HookEvent,
): Promise<string | undefined> {
  const { bundle, client, project } = listener;
  const { moment, conversation = crypto.randomUUID() } = event;
  const occasion = { conversation, client, project, moment: moment.kind };
  const unlessGiven = (items: Item[]): string | undefined => {
    const fresh = claimItems(bundle.root, occasion, items);
    return fresh.length > 0 ? printBlock(fresh.map(({ printed }) => printed)) : undefined;
  };
  switch (moment.kind) {
    case "start": {
      const { text, items } = briefOf(listener);
      if (moment.source === "resume" && holdsBrief(bundle.root, occasion)) return unlessGiven(items);
      if (!claimBrief(bundle.root, occasion, moment.source, text, items)) return undefined;
      if (moment.source === "resume" || moment.source === "compact") return text;
      const asking = lastConversation(app, { folder: event.cwd, project }, event.session);
      // The brief is given with or without it.
      const last = await within(asking, { deadline: Date.now() + LAST_CONVERSATION_MS }).catch(() => undefined);
      return last ? briefOf(listener, last).text : text;
    }
    case "prompt": {
      const { items } = await forPrompt(listener, moment.prompt);
      return unlessGiven(items);
    }
    case "failure": {
      const { gotchasFor } = await import("@librarian/playbooks/gotchas");
      const gotchas = gotchasFor(bundle, moment.tool, moment.server, { cwd: event.cwd, home: app.settings.HOME });
      return unlessGiven(await forFailure(listener, moment.error, gotchas));
    }
    case "edit":
      return unlessGiven(forEdit(listener, moment.files, projectRoot(event.cwd, app.settings.HOME)));
  }
}
