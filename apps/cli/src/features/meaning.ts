import type { InstallOptions, Model } from "@librarian/search/install";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import type { Feature } from "../feature.ts";
import { meaningFolders } from "../meaning.ts";

type Choice = Pick<InstallOptions, "model" | "pooling" | "queryPrefix" | "passagePrefix">;

/** The question with which setup offers search by meaning. */
export const MEANING_OFFER =
  "Search by meaning too? It downloads a small model and its runtime (about 120 MB; 60 MB stay), which run locally.";

/** Whether a model is installed and runs. */
export async function hasMeaning({ settings }: App): Promise<boolean> {
  const { checkEmbeddings, installedModel } = await import("@librarian/search/install");
  const { folder } = meaningFolders(settings);
  return (await checkEmbeddings(folder)).status === "ok" && installedModel(folder) !== undefined;
}

/** Installs the runtime and a model. Any server then embeds in the background. */
export async function installMeaning(app: App, onProgress: Cli["progress"], choice: Choice = {}): Promise<Model> {
  const { installEmbeddings } = await import("@librarian/search/install");
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  return installEmbeddings({
    ...choice,
    folder: meaningFolders(app.settings).folder,
    environment: app.settings.env,
    hub: app.settings.env.HF_ENDPOINT,
    token: app.settings.env.HF_TOKEN?.trim(),
    onStep: onProgress,
    onDownload: (file, bytes, total) =>
      onProgress(`Fetching ${file}: ${megabytes(bytes)}${total ? ` of ${megabytes(total)}` : ""} MB`),
  });
}

export const meaning: Feature = {
  async checks({ settings }) {
    const { checkEmbeddings } = await import("@librarian/search/install");
    return [await checkEmbeddings(meaningFolders(settings).folder)];
  },
};
