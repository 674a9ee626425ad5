import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import { installedModel, installPaths } from "../meaning/model.ts";
import { measureModel } from "./measure-model.ts";

/** Doctor's finding on search by meaning. It runs the model, if there is one. With none installed, the status is ok. */
export async function checkEmbeddings(folder: string): Promise<Check> {
  const name = "Search by meaning";
  try {
    const model = installedModel(folder);
    if (!model) return { name, status: "ok", detail: "not installed; `librarian embeddings install` adds it" };
    const paths = installPaths(folder);
    await measureModel({ runtime: paths.runtime, model: paths.model(model.id) }, model);
    return { name, status: "ok", detail: `${model.name} runs` };
  } catch (error) {
    const detail = `the model does not run, so search goes by words: ${clip(oneLine(messageOf(error)), 300)}`;
    return { name, status: "warn", detail, remedy: "Run `librarian embeddings install` again." };
  }
}
