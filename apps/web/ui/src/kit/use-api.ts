import { useEffect, useRef, useState } from "preact/hooks";
import type { ChangeStamps } from "../../../src/routes/api-types.ts";
import { ApiError, get, writes } from "./api.ts";
import { changeStamps, offline } from "./state/change-stamps.ts";
import { useStore } from "./state/store.ts";
import { token } from "./state/token.ts";

export interface Query<T> {
  /** Undefined until the first answer. It stays while a refresh is under way. */
  data?: T;
  error?: ApiError;
  /** Whether this page has written something since it got `error`, which may then no longer hold. */
  errorPredatesWrite?: boolean;
  /** Whether `data` is still that of an earlier URL, or missing. */
  loading: boolean;
  reload: () => void;
}

export interface QueryOptions {
  /** Load again when these files change. The default is the bundle. */
  follows?: keyof ChangeStamps;
  /** Also load again this often, for what no stamp covers. */
  everyMs?: number;
  /** Keep showing the last answer while another URL loads, as for search as you type. */
  keep?: boolean;
}

/** Recent answers, so that the back button shows a page at once and at its old scroll position. */
const recent = new Map<string, unknown>();
const RECENT = 30;
token.subscribe(() => recent.clear());

/** The JSON at a URL, kept up to date. With no URL nothing is loaded. */
export function useApi<T>(url: string | undefined, { follows = "bundle", everyMs, keep }: QueryOptions = {}): Query<T> {
  const [answer, setAnswer] = useState<{ url?: string; data?: T; error?: ApiError; writes?: number }>({});
  const reload = useRef(() => {});
  const reasons = [useStore(changeStamps, (all) => all[follows]), useStore(writes), useStore(token), useStore(offline)];

  useEffect(() => {
    if (!url) return;
    const stop = new AbortController();
    let [busy, wanted, last] = [false, false, ""];
    // One request at a time, so that files which keep changing cannot starve a slow answer.
    const load = async (): Promise<void> => {
      wanted = busy;
      if (busy) return;
      busy = true;
      const writesBefore = writes.value;
      try {
        const data = await get<T>(url, stop.signal);
        const text = JSON.stringify(data);
        if (text !== last) setAnswer({ url, data: remember(url, data) });
        last = text;
      } catch (cause) {
        if (stop.signal.aborted) return;
        const error = cause instanceof ApiError ? cause : new ApiError(500, "Librarian's answer could not be read.");
        // The last data stays on screen while the service does not answer.
        if (error.status !== 0) recent.delete(url);
        setAnswer((old) =>
          error.status === 0 && old.url === url && old.data ? old : { url, error, writes: writesBefore },
        );
        last = "";
      }
      busy = false;
      if (wanted && !stop.signal.aborted) load();
    };
    reload.current = load;
    const timer = everyMs && setInterval(() => document.hidden || load(), everyMs);
    return () => {
      stop.abort();
      reload.current = () => {};
      if (timer) clearInterval(timer);
    };
  }, [url, everyMs]);
  useEffect(() => void reload.current(), [url, everyMs, ...reasons]);

  const again = (): void => reload.current();
  if (!url) return { loading: false, reload: again };
  if (answer.url === url) {
    const { data, error } = answer;
    return { data, error, errorPredatesWrite: error && answer.writes !== writes.value, loading: false, reload: again };
  }
  return { data: (recent.get(url) as T | undefined) ?? (keep ? answer.data : undefined), loading: true, reload: again };
}

function remember<T>(url: string, data: T): T {
  recent.delete(url);
  recent.set(url, data);
  if (recent.size > RECENT) recent.delete(recent.keys().next().value as string);
  return data;
}
