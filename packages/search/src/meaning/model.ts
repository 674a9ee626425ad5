import { readFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, UserError } from "@librarian/base/errors";

export const MODEL_FORMAT = 1;

/** How a model turns text into a vector. */
export interface EmbeddingSettings {
  pooling: "mean" | "cls";
  queryPrefix: string;
  passagePrefix: string;
  /** The longest text that the model was trained on, if it says. */
  maxTokens?: number;
}

/** The installed model, as `model.json` records it. */
export interface Model extends EmbeddingSettings {
  format: typeof MODEL_FORMAT;
  /** A hash of the model's files and settings. It names the model's folder and its vectors. */
  id: string;
  /** A Hugging Face name, or the folder that it was copied from. */
  name: string;
  dimensions: number;
  /** The cosine that this model gives to unrelated texts. */
  baseline: number;
}

/** The files and folders of an installation. */
export function installPaths(folder: string): { record: string; runtime: string; model: (id: string) => string } {
  return {
    record: join(folder, "model.json"),
    runtime: join(folder, "runtime"),
    model: (id) => join(folder, `model-${id}`),
  };
}

/** The model installed in a folder, if any. */
export function installedModel(folder: string): Model | undefined {
  const { record } = installPaths(folder);
  let model: Partial<Model> | null = null;
  try {
    model = JSON.parse(readFileSync(record, "utf8"));
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
  }
  const { format, id, dimensions = 0, baseline = 1 } = model ?? {};
  const isValid = format === MODEL_FORMAT && /^[0-9a-f]{16}$/.test(id ?? "") && dimensions > 0 && baseline < 1;
  if (isValid) return model as Model;
  throw new UserError(`${record} is damaged or from a newer Librarian. Run \`librarian embeddings install\` again.`);
}
