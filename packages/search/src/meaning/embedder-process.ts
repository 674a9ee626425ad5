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

/** The tokens that start every window of a long text. They hold the model's prefix and the start of the title. */
const HEAD_TOKENS = 16;

process.on("disconnect", () => process.exit());

const [folder = "", pooling, tokenLimit] = process.argv.slice(2);
const maxTokens = Number(tokenLimit);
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

/** Cuts a text's tokens into windows that fit the model. The last overlaps the one before it, so that it is full too. */
function windowsOf(ids: number[]): number[][] {
  if (ids.length <= maxTokens) return [ids];
  const head = ids.slice(0, HEAD_TOKENS);
  const body = ids.slice(HEAD_TOKENS, -1);
  const size = maxTokens - HEAD_TOKENS - 1;
  return Array.from({ length: Math.ceil(body.length / size) }, (_, at) => {
    const start = Math.min(at * size, body.length - size);
    return [...head, ...body.slice(start, start + size), ...ids.slice(-1)];
  });
}

/** Windows run one at a time: on one thread a padded batch is slower, and would make a vector depend on its batch. */
async function embed(ids: number[]): Promise<Float32Array> {
  const { session, tensor } = await loading;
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
process.on("message", async ({ number, texts, kind }: { number: number; texts: string[]; kind: string }) => {
  try {
    const vectors: Float32Array[] = [];
    const { tokenizer } = await loading;
    for (const text of texts) {
      const windows = windowsOf(tokenizer.encode(text).ids);
      for (const ids of kind === "query" ? windows.slice(0, 1) : windows) vectors.push(await embed(ids));
    }
    process.send?.({ number, vectors });
  } catch (error) {
    process.send?.({ number, error: error instanceof Error ? error.message : String(error) });
  }
});
