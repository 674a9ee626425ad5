import { keepingAlive } from "@librarian/base/jobs";
import { type EmbedderOptions, ProcessEmbedder } from "../meaning/embedder.ts";
import type { EmbeddingSettings, Model } from "../meaning/model.ts";

/** Questions and answers on subjects that have nothing to do with one another. */
const PAIRS = [
  ["How do I undo the last release?", "To roll back a deployment, run the previous version's pipeline again."],
  ["What should the dog eat?", "Give a puppy three small meals of dry food a day."],
  ["When is the tax return due?", "Income must be declared to the revenue office by the end of April."],
  ["Why is the sky blue?", "Air scatters short wavelengths of sunlight more than long ones."],
  ["Who wrote that symphony?", "The orchestral work was composed in Vienna by a young pianist."],
  ["Where can I leave my car?", "There is a parking garage behind the railway station."],
] as const;

/** Runs a model to measure its dimensions and baseline. Throws if it fails or cannot tell related texts apart. */
export async function measureModel(
  folders: Pick<EmbedderOptions, "runtime" | "model">,
  { pooling, maxTokens, queryPrefix, passagePrefix }: EmbeddingSettings,
): Promise<Pick<Model, "dimensions" | "baseline">> {
  const embedder = new ProcessEmbedder({ ...folders, pooling, maxTokens });
  try {
    const questions = await keepingAlive(
      embedder.embed(
        PAIRS.map(([question]) => queryPrefix + question),
        "query",
      ),
    );
    const answers = await keepingAlive(
      embedder.embed(
        PAIRS.map(([, answer]) => passagePrefix + answer),
        "query",
      ),
    );
    const related: number[] = [];
    const unrelated: number[] = [];
    for (const [asked, question] of questions.entries()) {
      for (const [answered, answer] of answers.entries()) {
        const cosine = question.reduce((sum, value, at) => sum + value * (answer[at] as number), 0);
        (asked === answered ? related : unrelated).push(cosine);
      }
    }
    if (!(mean(related) > mean(unrelated))) throw new Error("it does not tell related texts from unrelated ones");
    return { dimensions: questions[0]?.length ?? 0, baseline: Math.round(mean(unrelated) * 100) / 100 };
  } finally {
    embedder.close();
  }
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
