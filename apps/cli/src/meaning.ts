import { join } from "node:path";
import type { Meaning } from "@librarian/search/meaning";
import type { Settings } from "./settings.ts";

/** Search by meaning, for every index of the app. It is idle while no model is installed. */
export async function meaningOf({ settings }: { settings: Settings }): Promise<Meaning> {
  const { Meaning } = await import("@librarian/search/meaning");
  return new Meaning(meaningFolders(settings));
}

/** Where the model is installed, and where its vectors are kept. */
export function meaningFolders({ LIBRARIAN_HOME, BUNDLE_ROOT }: Settings): { folder: string; cache: string } {
  return { folder: join(LIBRARIAN_HOME, "models/embeddings"), cache: join(BUNDLE_ROOT, ".librarian/cache") };
}
