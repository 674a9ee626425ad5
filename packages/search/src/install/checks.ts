import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import { installedModel, layout } from "../meaning/model.ts";
import { tryModel } from "./trial.ts";

/** Doctor's finding on search by meaning. It runs the model, if there is one. Having none is no fault. */
export async function checkEmbeddings(folder: string): Promise<Check> {
  const name = "Search by meaning";
  try {
    const model = installedModel(folder);
    if (!model) return { name, status: "ok", detail: "not installed; `librarian embeddings install` adds it" };
    const paths = layout(folder);
    await tryModel({ runtime: paths.runtime, model: paths.model(model.id) }, model);
    return { name, status: "ok", detail: `${model.name} runs` };
  } catch (error) {
    const detail = `the model does not run, so search goes by words: ${clip(oneLine(messageOf(error)), 300)}`;
    return { name, status: "warn", detail, remedy: "Run `librarian embeddings install` again." };
  }
}
