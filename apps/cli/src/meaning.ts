import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Meaning } from "@librarian/search/meaning";
import type { ServedMeaning } from "@librarian/search/service";
import type { Installation } from "./programs.ts";
import type { Settings } from "./settings.ts";

type Context = { settings: Settings; installation: Installation };

/** Search by meaning, for every index of the app. It is idle while no model is installed. */
export async function meaningOf({ settings, installation }: Context): Promise<Meaning> {
  const [{ Meaning }, { ServiceClient }] = await Promise.all([
    import("@librarian/search/meaning"),
    import("@librarian/search/service"),
  ]);
  const service = serviceCommand(installation);
  return new Meaning({
    ...meaningFolders(settings),
    embedder: (folder, model) => new ServiceClient(folder, model, service),
  });
}

/** Search by meaning for a hook, which waits for nothing. Undefined when no usable model is installed. */
export async function servedMeaningOf({ settings, installation }: Context): Promise<ServedMeaning | undefined> {
  const { folder } = meaningFolders(settings);
  if (!existsSync(folder)) return undefined;
  const { installedModel, ServedMeaning, ServiceClient } = await import("@librarian/search/service");
  try {
    const model = installedModel(folder);
    return model && new ServedMeaning(new ServiceClient(folder, model, serviceCommand(installation)));
  } catch {
    return undefined; // Doctor reports a damaged record of the model.
  }
}

function serviceCommand(installation: Installation): string[] {
  const { command, args } = installation.program("embedding-service");
  return [command, ...args];
}

/** Where the model is installed, and where its vectors are kept. */
export function meaningFolders({ LIBRARIAN_HOME, BUNDLE_ROOT }: Settings): { folder: string; cache: string } {
  return { folder: join(LIBRARIAN_HOME, "models/embeddings"), cache: join(BUNDLE_ROOT, ".librarian/cache") };
}
