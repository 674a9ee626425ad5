import { plural } from "@librarian/base/text";
import type { InstallOptions, Model } from "@librarian/search/install";
import type { Meaning, Progress } from "@librarian/search/meaning";
import { Option } from "commander";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import type { Feature } from "../feature.ts";
import { meaningFolders, meaningOf } from "../meaning.ts";

type Choice = Pick<InstallOptions, "model" | "pooling" | "queryPrefix" | "passagePrefix">;

const NOT_INSTALLED = "Search goes by words alone. `librarian embeddings install` adds search by meaning.";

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
    onStep: onProgress,
    onDownload: (file, bytes, total) =>
      onProgress(`Fetching ${file}: ${megabytes(bytes)}${total ? ` of ${megabytes(total)}` : ""} MB`),
  });
}

export const meaning: Feature = {
  commands(program, cli) {
    const embeddings = program.command("embeddings").description("add, inspect or remove search by meaning");

    embeddings
      .command("install [model]")
      .description("fetch a model (a Hugging Face name, or a folder) and its runtime, and embed what is stored")
      .addOption(new Option("--pooling <kind>", "how the model's tokens become one vector").choices(["mean", "cls"]))
      .option("--query-prefix <text>", "what the model expects before a query")
      .option("--passage-prefix <text>", "what the model expects before a passage")
      .option("--no-wait", "leave the embedding to the server, which does it in the background")
      .action(async (model: string | undefined, { wait, ...recipe }) => {
        const app = cli.app();
        const isResuming = !model && Object.keys(recipe).length === 0 && (await hasMeaning(app));
        if (!isResuming) await installMeaning(app, cli.progress, { model, ...recipe });
        if (wait) {
          const onProgress = (progress: Progress) => cli.progress(`${counted(progress)} Ctrl-C loses nothing.`);
          await (await overEveryIndex(app)).embedAll(onProgress);
        }
        await printStatus(cli, app);
      });

    embeddings
      .command("status")
      .description("show the model, and how much is embedded")
      .action(() => printStatus(cli, cli.app()));

    embeddings
      .command("remove")
      .description("delete the model, its runtime and this bundle's vectors")
      .action(async () => {
        const { removeEmbeddings } = await import("@librarian/search/install");
        const removed = removeEmbeddings(meaningFolders(cli.app().settings));
        cli.print({ removed }, `${removed ? "Removed." : "Nothing was installed."} ${NOT_INSTALLED}`);
      });
  },

  async checks({ settings }) {
    const { checkEmbeddings } = await import("@librarian/search/install");
    return [await checkEmbeddings(meaningFolders(settings).folder)];
  },
};

/** The app's `Meaning`, once every index is open and up to date. */
async function overEveryIndex(app: App): Promise<Meaning> {
  const [{ playbooksOf }, { capabilitiesOf }] = await Promise.all([
    import("./playbooks.ts"),
    import("./capabilities.ts"),
  ]);
  // A search with no words opens an index without starting the model.
  await (await app.kb()).search({ text: "?", limit: 1 });
  await (await app.get(playbooksOf)).search("?");
  await (await app.get(capabilitiesOf)).search({ query: "?" });
  return app.get(meaningOf);
}

async function printStatus(cli: Cli, app: App): Promise<void> {
  const { installedModel } = await import("@librarian/search/install");
  const model = installedModel(meaningFolders(app.settings).folder);
  if (!model) return cli.print({ installed: false }, NOT_INSTALLED);
  const progress = await (await overEveryIndex(app)).progress();
  const lines = [`Search by meaning uses ${model.name}.`, counted(progress)];
  if (progress.embedded < progress.total) {
    lines.push("A running server embeds the rest in the background; `librarian embeddings install` does it now.");
  }
  cli.print({ installed: true, model: model.name, dimensions: model.dimensions, ...progress }, lines.join("\n"));
}

function counted({ embedded, total }: Progress): string {
  return `Embedded ${embedded.toLocaleString("en")} of ${plural(total, "passage")}.`;
}
