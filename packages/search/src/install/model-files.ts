import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { EmbeddingSettings } from "../meaning/model.ts";
import { type ModelSource, sha256Of } from "./model-source.ts";

/** Each file that a model needs, and where a source may have it, best first. */
const FILES = {
  "tokenizer.json": ["tokenizer.json"],
  "tokenizer_config.json": ["tokenizer_config.json"],
  "model.onnx": ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"],
};

/** Copies a model's files into a new folder, and returns its settings and id. `chosen` overrides its own settings. */
export async function copyModelFiles(
  source: ModelSource,
  to: string,
  chosen: Partial<EmbeddingSettings>,
): Promise<EmbeddingSettings & { id: string }> {
  mkdirSync(to);
  const hasher = new Bun.CryptoHasher("sha256");
  for (const [file, places] of Object.entries(FILES)) {
    let found = false;
    for (const place of places) found ||= await source.copy(place, join(to, file));
    if (!found) {
      throw new UserError(
        `${source.name} has no ${places.join(" or ")}. Choose a sentence embedding model that is exported to ONNX.`,
        "not-found",
      );
    }
    hasher.update(await sha256Of(join(to, file)));
  }
  const pooling = await optionalJson(source, "1_Pooling/config.json", to);
  const config = await optionalJson(source, "config_sentence_transformers.json", to);
  const prompts = Object(config.prompts);
  const settings: EmbeddingSettings = {
    pooling: chosen.pooling ?? (pooling.pooling_mode_cls_token ? "cls" : "mean"),
    queryPrefix: chosen.queryPrefix ?? String(prompts.query ?? ""),
    passagePrefix: chosen.passagePrefix ?? String(prompts.document ?? prompts.passage ?? ""),
  };
  hasher.update(JSON.stringify(settings));
  const id = hasher.digest("hex").slice(0, 16);
  return { id, ...settings };
}

async function optionalJson(source: ModelSource, file: string, folder: string): Promise<Record<string, unknown>> {
  const copy = join(folder, "optional.json");
  if (!(await source.copy(file, copy))) return {};
  try {
    return Object(await Bun.file(copy).json());
  } catch {
    throw new UserError(`${file} of ${source.name} is not JSON. Mend or remove it.`);
  } finally {
    rmSync(copy);
  }
}
