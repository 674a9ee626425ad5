import { cpSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { needs } from "./needs.ts";
import { repoRoot } from "./scratch.ts";

const installed = join(repoRoot, ".tools/embeddings");

export function hasEmbeddings() {
  return needs(
    "The embedding model",
    existsSync(join(installed, "model.json")),
    "run scripts/test-tools/embeddings.sh",
  );
}

/** Makes `folder` an installation of the real runtime and model, and returns it. */
export function installedCopy(folder) {
  cpSync(realpathSync(installed), folder, { recursive: true });
  return folder;
}

/** The real model's files, as its publisher lays them out. */
export function modelFiles() {
  const { id } = JSON.parse(readFileSync(join(installed, "model.json"), "utf8"));
  const read = (name) => readFileSync(join(installed, `model-${id}`, name));
  return {
    "tokenizer.json": read("tokenizer.json"),
    "tokenizer_config.json": read("tokenizer_config.json"),
    "onnx/model_quantized.onnx": read("model.onnx"),
  };
}
