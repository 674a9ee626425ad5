// The whole program of the process that runs the model. It is copied beside the runtime's packages and started from
// there, so it imports nothing of Librarian's.
import { readFileSync } from "node:fs";
import { join } from "node:path";

interface LoadedModel {
  tokenizer: { encode(text: string): { ids: number[] } };
  session: {
    inputNames: string[];
    run(inputs: Record<string, unknown>): Promise<Record<string, { data: Float32Array; dims: number[] }>>;
  };
  tensor(values: number[]): unknown;
}

const MAX_TOKENS = 256;

process.on("disconnect", () => process.exit());

const [folder = "", pooling] = process.argv.slice(2);
const readJson = (name: string): unknown => JSON.parse(readFileSync(join(folder, name), "utf8"));

async function load(): Promise<LoadedModel> {
  const { InferenceSession, Tensor } = require("onnxruntime-node");
  const { Tokenizer } = require("@huggingface/tokenizers");
  const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 };
  return {
    tokenizer: new Tokenizer(readJson("tokenizer.json"), readJson("tokenizer_config.json")),
    session: await InferenceSession.create(join(folder, "model.onnx"), options),
    tensor: (values) => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]),
  };
}

const loading = load();

/** Texts run one at a time: on one thread a padded batch is slower, and would make a vector depend on its batch. */
async function embed(text: string): Promise<Float32Array> {
  const { tokenizer, session, tensor } = await loading;
  const all = tokenizer.encode(text).ids;
  const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
  const inputs = session.inputNames.map((name) => {
    const values = name === "input_ids" ? ids : ids.map(() => (name === "attention_mask" ? 1 : 0));
    return [name, tensor(values)];
  });
  const outputs = await session.run(Object.fromEntries(inputs));
  const output = outputs.sentence_embedding ?? outputs.last_hidden_state ?? outputs.token_embeddings;
  if (!output) throw new Error(`it is not an embedding model (its outputs are ${Object.keys(outputs).join(", ")})`);
  const { data, dims } = output;
  const vector = new Float32Array(dims.at(-1) ?? 0);
  // "cls" pooling takes the first token's vector. "mean" pooling sums all of them; normalising then removes the count.
  const end = pooling === "cls" ? vector.length : data.length;
  for (let at = 0; at < end; at++) (vector[at % vector.length] as number) += data[at] as number;
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

loading.catch(() => {}); // A failure to load is reported in the reply to each request.
process.on("message", async ({ number, texts }: { number: number; texts: string[] }) => {
  try {
    const vectors: Float32Array[] = [];
    for (const text of texts) vectors.push(await embed(text));
    process.send?.({ number, vectors });
  } catch (error) {
    process.send?.({ number, error: error instanceof Error ? error.message : String(error) });
  }
});
