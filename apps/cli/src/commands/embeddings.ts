import { plural } from "@librarian/base/text";
import { installedModel, removeEmbeddings } from "@librarian/search/install";
import type { Meaning, Progress } from "@librarian/search/meaning";
import { type Command, Option } from "commander";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import { capabilitiesOf } from "../features/capabilities.ts";
import { hasMeaning, installMeaning } from "../features/meaning.ts";
import { playbooksOf } from "../features/playbooks.ts";
import { meaningFolders, meaningOf } from "../meaning.ts";

const NOT_INSTALLED = "Search goes by words alone. `librarian embeddings install` adds search by meaning.";

export function addCommands(program: Command, cli: Cli): void {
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
        const onProgress = (progress: Progress) => cli.progress(`${describeProgress(progress)} Ctrl-C loses nothing.`);
        const meaning = await overEveryIndex(app);
        await meaning.embedAll(onProgress);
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
      const removed = removeEmbeddings(meaningFolders(cli.app().settings));
      cli.print({ removed }, `${removed ? "Removed." : "Nothing was installed."} ${NOT_INSTALLED}`);
    });
}

/** The app's `Meaning`, once every index is open and up to date. */
async function overEveryIndex(app: App): Promise<Meaning> {
  const [kb, playbooks, capabilities] = await Promise.all([app.kb(), app.get(playbooksOf), app.get(capabilitiesOf)]);
  // A search with no words opens an index without starting the model.
  await kb.search({ text: "?", limit: 1 });
  await playbooks.search("?");
  await capabilities.search({ query: "?" });
  return app.get(meaningOf);
}

async function printStatus(cli: Cli, app: App): Promise<void> {
  const model = installedModel(meaningFolders(app.settings).folder);
  if (!model) return cli.print({ installed: false }, NOT_INSTALLED);
  const meaning = await overEveryIndex(app);
  const progress = await meaning.progress();
  const lines = [`Search by meaning uses ${model.name}.`, describeProgress(progress)];
  if (progress.embedded < progress.total) {
    lines.push("A running server embeds the rest in the background; `librarian embeddings install` does it now.");
  }
  cli.print({ installed: true, model: model.name, dimensions: model.dimensions, ...progress }, lines.join("\n"));
}

function describeProgress({ embedded, total }: Progress): string {
  return `Embedded ${embedded.toLocaleString("en")} of ${plural(total, "passage")}.`;
}
