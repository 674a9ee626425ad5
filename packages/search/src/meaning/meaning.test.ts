import { Database } from "bun:sqlite";
import { afterEach, describe, expect, setSystemTime, test } from "bun:test";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { ids, indexOf, note, numberedNotes } from "../documents.fixture.ts";
import { meaningNote } from "../index.ts";
import { Meaning } from "./meaning.ts";

/** The scripted model knows three subjects, and takes any other text for a fourth. */
const SUBJECTS = [/dog|puppy|hound/, /car|vehicle/, /money|cash/];
const vectorOf = (text) => {
  const known = SUBJECTS.map((subject) => Number(subject.test(text)));
  const vector = [...known, Number(!known.includes(1))];
  return Float32Array.from(vector, (value) => value / Math.hypot(...vector));
};

const opened = [];
afterEach(() => {
  for (const meaning of opened.splice(0)) meaning.close();
  setSystemTime();
});

function install(folder, id = "0".repeat(16), more = {}) {
  const settings = { pooling: "mean", queryPrefix: "?", passagePrefix: "" };
  writeFiles(folder, {
    "model.json": JSON.stringify({ format: 1, id, dimensions: 4, baseline: 0, ...settings, ...more }),
  });
  mkdirSync(join(folder, `model-${id}`), { recursive: true });
  return folder;
}

/** What one process would have. `model.before` runs ahead of each request, and `model.passages` lists what it embedded. */
function processOn(options = {}) {
  const model = { passages: [], before: () => {} };
  const embed = async (texts) => {
    await model.before(texts[0]);
    model.passages.push(...texts.filter((text) => !text.startsWith("?")));
    return texts.map(vectorOf);
  };
  const places = { folder: options.folder ?? install(scratch()), cache: options.cache ?? scratch() };
  const meaning = new Meaning({ ...options, ...places, embedder: () => ({ embed, close() {} }) });
  opened.push(meaning);
  return { meaning, model, places };
}

const pets = [note("dog", "The hound sleeps"), note("car", "The vehicle is red")];
const many = numberedNotes(100);
const state = async (index) => (await index.search({ text: "puppy", limit: 1 })).meaning;
const never = () => new Promise(() => {});

describe("ranking", () => {
  test("finds a passage that shares no word with the query, and not an unrelated one", async () => {
    const { hits, meaning } = await indexOf(pets, processOn()).search({ text: "puppy", limit: 5 });
    expect(hits.map((hit) => hit.id)).toEqual(["dog"]);
    expect(meaningNote(meaning)).toBe("");
  });

  test("words and meaning together beat either alone", async () => {
    const index = indexOf([...pets, note("words", "cash food"), note("zboth", "dog food")], processOn());
    expect(await ids(index, "puppy food")).toEqual(["zboth", "dog", "words"]);
  });

  test("filters hold for what meaning finds", async () => {
    const index = indexOf([...many, note("far", "dog, car, cash", { labels: ["x"] })], processOn({ waitMs: 60_000 }));
    await opened[0].embedAll();
    expect(await ids(index, "puppy", { filter: { all: ["x"] } })).toEqual(["far"]);
  });

  test("the end of a long passage counts, and so do a description and a bare title", async () => {
    const documents = [
      note("long", `${"cash and car. ".repeat(36)}\n\n${"A hound. ".repeat(45)}`),
      note("described", "cash", { description: "A hound" }),
      { id: "bare", title: "A hound", passages: [] },
      note("mixed", "hound, cash and car"),
    ];
    expect(await ids(indexOf(documents, processOn()), "puppy")).toEqual(["bare", "described", "long", "mixed"]);
  });

  test("a model that finds all texts alike is measured from its baseline", async () => {
    const folder = install(scratch(), undefined, { baseline: 0.5 });
    const index = indexOf([...pets, note("vague", "hound, cash and car")], processOn({ folder }));
    expect(await ids(index, "puppy")).toEqual(["dog"]);
  });

  test("a title that is one name is embedded as its words", async () => {
    const { meaning, model } = processOn();
    indexOf([note("a", "text", { title: "get_userProfile" }), note("b", "text", { title: "On get_user" })], {
      meaning,
    });
    await meaning.embedAll();
    expect(model.passages.sort()).toEqual(["On get_user\ntext", "get user Profile\ntext"]);
  });

  test("a passage that is not embedded yet keeps the place that its words earn", async () => {
    const { meaning, model } = processOn({ waitMs: 50 });
    const index = indexOf([note("old", "hound")], { meaning });
    await meaning.embedAll();
    model.before = (text) => (text.startsWith("?") ? undefined : never());
    index.put(note("new", "puppy"));
    const results = await index.search({ text: "puppy leash collar", limit: 5 });
    expect([results.meaning, ...results.hits.map((hit) => hit.id)]).toEqual(["partial", "new", "old"]);
  });
});

describe("words keep working", () => {
  test("before a model is installed and after it is removed, with no restart", async () => {
    const folder = scratch();
    const index = indexOf(pets, processOn({ folder }));
    expect([await state(index), await ids(index, "hound")]).toEqual(["off", ["dog"]]);
    install(folder);
    expect(await ids(index, "puppy")).toEqual(["dog"]);
    rmSync(folder, { recursive: true });
    expect([await state(index), await ids(index, "hound")]).toEqual(["off", ["dog"]]);
  });

  test.each([
    ["hangs", never],
    ["fails", () => Promise.reject(new Error("no memory"))],
  ])("while the model %s", async (_, before) => {
    const { meaning, model } = processOn({ waitMs: 20 });
    model.before = before;
    const results = await indexOf(pets, { meaning }).search({ text: "hound", limit: 5 });
    expect([results.meaning, results.hits[0].id]).toEqual(["unavailable", "dog"]);
    expect(meaningNote(results.meaning)).toContain("not meaning");
  });

  test("with a damaged record of the model", async () => {
    const index = indexOf(pets, processOn({ folder: scratch({ "model.json": "{" }) }));
    expect([await state(index), await ids(index, "hound")]).toEqual(["unavailable", ["dog"]]);
  });
});

describe("embedding", () => {
  test("goes on in the background, with nobody searching", async () => {
    const { meaning, model } = processOn();
    indexOf(pets, { meaning });
    await eventually(() => model.passages.length === 2);
    expect(model.passages).toEqual(["The vehicle is red", "The hound sleeps"]);
  });

  test("happens once a passage, across edits, indexes and processes", async () => {
    const first = processOn();
    const index = indexOf(pets, first);
    await state(index);
    index.put({ ...pets[0], passages: [...pets[0].passages, { heading: "", text: "It costs cash", offset: 20 }] });
    expect(await ids(index, "money")).toEqual(["dog"]);
    const second = processOn(first.places);
    expect([await state(indexOf(pets, first)), await state(indexOf(pets, second))]).toEqual(["used", "used"]);
    expect([first.model.passages.length, second.model.passages.length]).toEqual([3, 0]);
  });

  test("is done by one process at a time, and another resumes where it stopped", async () => {
    const first = processOn();
    const stop = Promise.withResolvers();
    first.model.before = () => (first.model.passages.length === 40 ? stop.promise : undefined);
    indexOf(many, first);
    const stopped = first.meaning.embedAll().catch((error) => error.message);
    await eventually(() => first.model.passages.length === 40);

    const second = processOn(first.places);
    const index = indexOf(many, second);
    const reports = [];
    const finished = second.meaning.embedAll((progress) => reports.push(progress));
    await eventually(() => reports.length > 2);
    expect([await state(index), second.model.passages.length]).toEqual(["partial", 0]);
    expect(reports.at(-1)).toEqual({ embedded: 40, total: 100 });

    stop.reject(new Error("killed"));
    expect(await stopped).toContain("killed");
    expect(await finished).toEqual({ embedded: 100, total: 100 });
    expect([await state(index), second.model.passages.length]).toEqual(["used", 60]);
  });

  test("passes over passages that were removed before their turn", async () => {
    const { meaning, model } = processOn();
    const index = indexOf(many, { meaning });
    await meaning.progress();
    for (const { id } of many.slice(1)) index.remove(id);
    await meaning.embedAll();
    expect([await state(index), model.passages]).toEqual(["used", ["hound number 0"]]);
  });

  test("starts again under another model", async () => {
    const { meaning, model, places } = processOn();
    const index = indexOf(pets, { meaning });
    await state(index);
    install(places.folder, "1".repeat(16));
    expect([await state(index), model.passages.length]).toEqual(["used", 4]);
  });

  test("tries a failed model again after a rest", async () => {
    const { meaning, model } = processOn();
    const index = indexOf(pets, { meaning });
    model.before = () => Promise.reject(new Error("no memory"));
    await state(index);
    model.before = () => {};
    expect(await state(index)).toBe("unavailable");
    setSystemTime(Date.now() + 60_000);
    expect(await state(index)).toBe("used");
  });

  test("is not upset by an index whose database is closed under it", async () => {
    const { meaning, model } = processOn();
    const db = new Database(":memory:");
    model.before = () => db.close();
    await indexOf(pets, { meaning }, db)
      .search({ text: "puppy", limit: 1 })
      .catch(() => {});
    expect(await state(indexOf(pets, { meaning }))).toBe("used");
    expect(await meaning.progress()).toEqual({ embedded: 2, total: 2 });
  });
});

describe("the vector store", () => {
  const storeIn = (folder) =>
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".sqlite")),
    );

  test("is made again when it is deleted or damaged", async () => {
    const first = processOn();
    const index = indexOf(pets, first);
    await state(index);
    rmSync(first.places.cache, { recursive: true });
    mkdirSync(first.places.cache);
    expect([await state(index), first.model.passages.length]).toEqual(["used", 4]);
    first.meaning.close();
    const store = storeIn(first.places.cache);
    rmSync(`${store}-wal`, { force: true });
    writeFileSync(store, "nonsense".repeat(1000));
    expect(await ids(indexOf(pets, processOn(first.places)), "puppy")).toEqual(["dog"]);
  });

  test("lies beside the model while there is no cache folder, which is not created", async () => {
    const bundle = scratch();
    expect(await state(indexOf(pets, processOn({ cache: join(bundle, "cache") })))).toBe("used");
    expect(readdirSync(bundle)).toEqual([]);
  });

  test("drops what has long gone unused, and keeps the rest", async () => {
    const first = processOn();
    await state(indexOf(pets, first));
    setSystemTime(Date.now() + 100 * 86_400_000);
    await state(indexOf([pets[0], note("new", "cash")], processOn(first.places)));
    const last = processOn(first.places);
    await state(indexOf(pets, last));
    expect(last.model.passages).toEqual(["The vehicle is red"]);
  });
});
