import { type StateFormat, StateStore } from "@librarian/base/state-store";
import * as z from "zod";
import { projectOf, projectRoot } from "../project.ts";

/** Muted projects by name, and muted folders outside any project by path. */
const MUTED: StateFormat<string[]> = { name: "muted", version: 1, schema: z.array(z.string()), empty: [] };

/** The settings that decide whether a folder is muted. */
export interface MuteSettings {
  HOME: string;
  LIBRARIAN_HOME: string;
  LIBRARIAN_MUTE: boolean;
}

/** Whether hooks say nothing, and nothing is learned, in conversations in this folder. */
export function isMuted(settings: MuteSettings, folder: string): boolean {
  if (settings.LIBRARIAN_MUTE) return true;
  const place = placeOf(settings, folder);
  const muted = new StateStore(settings.LIBRARIAN_HOME, MUTED).read();
  return muted.some((one) => one === place || (one.startsWith("/") && place.startsWith(`${one}/`)));
}

/** Whether a person has muted a project. `home` is Librarian's. */
export function isProjectMuted(home: string, project: string): boolean {
  return new StateStore(home, MUTED).read().includes(project.toLowerCase());
}

/** Mutes or unmutes the project that a folder is in, or else the folder. Returns the name of what it changed. */
export async function setMuted(settings: MuteSettings, folder: string, muted: boolean): Promise<string> {
  const place = placeOf(settings, folder);
  await new StateStore(settings.LIBRARIAN_HOME, MUTED).update((places) => {
    const others = places.filter((other) => other !== place);
    return muted ? [...others, place] : others;
  });
  return place;
}

function placeOf({ HOME }: MuteSettings, folder: string): string {
  return projectOf(folder, HOME)?.toLowerCase() ?? projectRoot(folder, HOME);
}
