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

/** A smaller window would hold little beside the title. */
const LEAST_TOKENS = 32;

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
  const { max_seq_length: maxTokens } = await optionalJson(source, "sentence_bert_config.json", to);
  const prompts = Object(config.prompts);
  const settings: EmbeddingSettings = {
    pooling: chosen.pooling ?? poolingOf(pooling, source.name),
    queryPrefix: chosen.queryPrefix ?? String(prompts.query ?? ""),
    passagePrefix: chosen.passagePrefix ?? String(prompts.document ?? prompts.passage ?? ""),
    maxTokens: typeof maxTokens === "number" ? Math.max(maxTokens, LEAST_TOKENS) : undefined,
  };
  hasher.update(JSON.stringify(settings));
  const id = hasher.digest("hex").slice(0, 16);
  return { id, ...settings };
}

/** The pooling that a model names, as `"pooling_mode": "cls"` or in the older way, `"pooling_mode_cls_token": true`. */
function poolingOf(config: Record<string, unknown>, name: string): EmbeddingSettings["pooling"] {
  const flagged = Object.keys(config).filter((key) => key.startsWith("pooling_mode_") && config[key] === true);
  const modes = config.pooling_mode ? [config.pooling_mode].flat() : flagged;
  const mode = modes.map((each) => String(each).replace(/^pooling_mode_|_tokens?$/g, "")).join(" and ") || "mean";
  // Dividing by the root of the length makes no difference once a vector is normalised.
  if (mode === "mean" || mode === "mean_sqrt_len") return "mean";
  if (mode === "cls") return "cls";
  throw new UserError(`${name} pools by ${mode}, and Librarian only by mean or cls. Choose another model.`);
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
