import { withQuery } from "./api.ts";
import { inCollection, showsRepo } from "./collection.ts";
import { Store, useStore } from "./state/store.ts";

const address = new Store(new URL(location.href));

/** Whether the address has changed since the page was loaded. */
export let hasNavigated = false;

/** Goes to another address of the app without loading the page again. */
export function navigate(href: string, { replace = false } = {}): void {
  const url = inCollection(href);
  const moved = url.pathname !== location.pathname;
  history[replace || url.href === location.href ? "replaceState" : "pushState"](null, "", url);
  hasNavigated = true;
  address.set(url);
  if (moved) scrollTo(0, 0);
}

/** The current address. */
export function useLocation(): URL {
  return useStore(address);
}

/** The query string as state, so that filters are part of a view's URL. Setting a value to "" removes it. */
export function useParams(): [Record<string, string | undefined>, (changes: Record<string, string>) => void] {
  const set = (changes: Record<string, string>): void => {
    const current = Object.fromEntries(new URLSearchParams(location.search));
    navigate(withQuery(location.pathname, { ...current, ...changes }), { replace: true });
  };
  return [Object.fromEntries(useLocation().searchParams), set];
}

/** Makes every plain `<a href="/...">` an in-app link. */
export function startRouter(): void {
  address.set(new URL(location.href));
  addEventListener("popstate", () => address.set(new URL(location.href)));
  // A link that is opened in a new tab, or copied, shows the same notes as this page.
  document.addEventListener("pointerdown", (event) => {
    const link = (event.target as Element).closest?.("a");
    if (showsRepo && link?.origin === location.origin && !link.target) link.href = inCollection(link.href).href;
  });
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest?.("a");
    const modified = event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!link?.href || event.defaultPrevented || modified || link.target || link.hasAttribute("download")) return;
    if (link.origin !== location.origin) return;
    event.preventDefault();
    navigate(link.href);
  });
}

/** The address of a concept or folder under a view: `/read/a%20b.md`. */
export function pathHref(path: string, view = "read"): string {
  return `/${view}${path.toWellFormed().split("/").map(encodeURIComponent).join("/")}`;
}

/** Undoes percent escapes. A stray `%` stays as it is. */
export function unescapeUrl(text: string): string {
  return text.replace(/(?:%[0-9a-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run;
    }
  });
}
