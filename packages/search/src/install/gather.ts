import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { Recipe } from "../meaning/model.ts";
import { type Source, sha256Of } from "./sources.ts";

/** Each file that a model needs, and where a source may have it, best first. */
const FILES = {
  "tokenizer.json": ["tokenizer.json"],
  "tokenizer_config.json": ["tokenizer_config.json"],
  "model.onnx": ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"],
};

/** Copies a model's files into a new folder, and works out its recipe and id. `chosen` overrides what it declares. */
export async function gather(source: Source, to: string, chosen: Partial<Recipe>): Promise<Recipe & { id: string }> {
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
  const prompts = Object((await optionalJson(source, "config_sentence_transformers.json", to)).prompts);
  const recipe: Recipe = {
    pooling: chosen.pooling ?? (pooling.pooling_mode_cls_token ? "cls" : "mean"),
    queryPrefix: chosen.queryPrefix ?? String(prompts.query ?? ""),
    passagePrefix: chosen.passagePrefix ?? String(prompts.document ?? prompts.passage ?? ""),
  };
  return { id: hasher.update(JSON.stringify(recipe)).digest("hex").slice(0, 16), ...recipe };
}

async function optionalJson(source: Source, file: string, folder: string): Promise<Record<string, unknown>> {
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
