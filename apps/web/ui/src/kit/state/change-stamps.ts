import type { ChangeStamps } from "../../../../src/routes/api-types.ts";
import { ApiError, get } from "../api.ts";
import { Store } from "./store.ts";

const EVERY_MS = 1000;

/** A stamp for each kind of file that the views show. A stamp changes when those files do. */
export const changeStamps = new Store<Partial<ChangeStamps>>({});
export const offline = new Store(false);

/**
 * Asks for the stamps each second while the tab is visible, and resolves after the first answer. Unlike a stream,
 * this holds none of the six connections that a browser allows to one host, however many tabs are open.
 */
export async function pollChangeStamps(): Promise<void> {
  const poll = async (): Promise<void> => {
    try {
      changeStamps.set(await get<ChangeStamps>("/api/pulse"));
      offline.set(false);
    } catch (error) {
      offline.set(error instanceof ApiError && error.status === 0);
    }
  };
  const pollIfVisible = async (): Promise<void> => {
    if (!document.hidden) await poll();
    setTimeout(pollIfVisible, EVERY_MS);
  };
  await poll();
  setTimeout(pollIfVisible, EVERY_MS);
}
