import { type Selection, selectCapabilities } from "@librarian/capabilities/snapshot";
import type { App } from "./app.ts";
import { capabilitiesOf } from "./features/capabilities.ts";

/** What a snapshot that was made now would hold. */
export async function selectionOf(app: App, exclude?: string[]): Promise<Selection> {
  const { catalog } = await app.get(capabilitiesOf);
  const { HOME, LIBRARIAN_HOME, LIBRARIAN_CATALOG, BUNDLE_ROOT } = app.settings;
  const named = Object.entries({ LIBRARIAN_HOME, LIBRARIAN_CATALOG, BUNDLE_ROOT });
  const outsideHome = named.filter(([, folder]) => !folder.startsWith(`${HOME}/`));
  const folders = Object.fromEntries(outsideHome.map(([name, folder]) => [folder, `$${name}`]));
  return selectCapabilities(catalog, { exclude, folders: { ...folders, [HOME]: "~" } });
}
