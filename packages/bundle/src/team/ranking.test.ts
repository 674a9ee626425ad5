import { expect, test } from "bun:test";
import { Meaning } from "@librarian/search/meaning";
import { scratch } from "../../../../test/support/scratch.ts";
import { note } from "../bundle.fixture.ts";
import { KnowledgeBase } from "../knowledge-base.ts";
import { openBoth } from "./team.fixture.ts";

/** A scripted model that knows two subjects, and takes any other text for a third. */
function scriptedMeaning() {
  const id = "0".repeat(16);
  const model = { format: 1, id, dimensions: 3, baseline: 0, pooling: "mean", queryPrefix: "", passagePrefix: "" };
  const vectorOf = (text) => {
    const known = [/dog|puppy|hound/i, /car|vehicle/].map((subject) => Number(subject.test(text)));
    const vector = [...known, Number(!known.includes(1))];
    return Float32Array.from(vector, (value) => value / Math.hypot(...vector));
  };
  return new Meaning({
    folder: scratch({ "model.json": JSON.stringify(model), [`model-${id}/weights`]: "" }),
    cache: scratch(),
    embedder: () => ({ embed: async (texts) => texts.map(vectorOf), close() {} }),
  });
}

test("by words and meaning, a checkout and a bundle rank as one bundle of the same notes", async () => {
  const meaning = scriptedMeaning();
  const team = { "memory/a.md": note("The hound sleeps."), "memory/b.md": note("Puppy food is dear.") };
  const own = {
    "memory/c.md": note("The dog ate its food."),
    "memory/d.md": note("A hound in a vehicle."),
    "memory/e.md": note("Rain is due."),
  };
  await using both = openBoth(team, own, scratch(), meaning);
  const one = new KnowledgeBase({ root: scratch({ ...team, ...own }), meaning });
  const query = { text: "puppy food", limit: 8 };
  const [combined, single] = [await both.notes.search(query), await one.search(query)];
  await one.close();
  meaning.close();

  expect(combined.meaning).toBe("used");
  expect(combined.hits.map(({ path }) => path)).toEqual([
    "repo:/memory/b.md",
    "/memory/c.md",
    "repo:/memory/a.md",
    "/memory/d.md",
  ]);
  expect(combined.hits.map(({ score }) => score)).toEqual(single.hits.map(({ score }) => expect.closeTo(score, 2)));
});
