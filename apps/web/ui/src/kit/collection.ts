/** Whether this page shows the repository's notes instead of the personal ones. To switch, load another page. */
export const showsRepo = new URLSearchParams(location.search).get("notes") === "repo";

/** An address of the app or its API, for the notes that this page shows. */
export function inCollection(href: string): URL {
  const url = new URL(href, location.href);
  if (showsRepo) url.searchParams.set("notes", "repo");
  return url;
}
