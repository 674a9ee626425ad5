import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "@librarian/base/lock";
import { hasEmbeddings, installedCopy, modelFiles } from "../../../../test/support/embeddings.ts";
import { minimalEnv, scratch } from "../../../../test/support/scratch.ts";
import { ids, indexOf, note, numberedNotes } from "../documents.fixture.ts";
import { ProcessEmbedder } from "../meaning/embedder.ts";
import { Meaning } from "../meaning/meaning.ts";
import { clientOf } from "../meaning/service/service.fixture.ts";
import { checkEmbeddings, DEFAULT_MODEL, installEmbeddings, installedModel, removeEmbeddings } from "./index.ts";

/** A model hub on loopback that serves the real model. `answer` may reply in its place. */
function startHub(answer = () => {}) {
  const files = modelFiles();
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const file = new URL(request.url).pathname.split("/").slice(5).join("/");
      return answer(file, request) ?? new Response(files[file] ?? null, { status: file in files ? 200 : 404 });
    },
  });
}

// Most tests start with the runtime in place, so that the package installer does not run.
const install = (folder, more) => installEmbeddings({ folder, environment: minimalEnv(), ...more });
const notes = [note("pet", "The puppy eats twice a day"), note("release", "Roll back with the previous pipeline")];

async function firstFor(folder, query) {
  const meaning = new Meaning({ folder, embedder: clientOf, waitMs: 60_000 });
  try {
    return await ids(indexOf(notes, { meaning }), query);
  } finally {
    meaning.close();
  }
}

describe.if(hasEmbeddings())("the real model", () => {
  test("is fetched with progress, finds by meaning, and is removed", async () => {
    using hub = startHub();
    const folder = installedCopy(scratch());
    rmSync(join(folder, "model.json"));
    const arrived = {};
    const onDownload = (file, bytes, total) => (arrived[file] = bytes / total);
    const model = await install(folder, { hub: hub.url.href, onDownload });
    expect(model).toMatchObject({ name: DEFAULT_MODEL, dimensions: 384, pooling: "mean" });
    expect(arrived["onnx/model_quantized.onnx"]).toBe(1);
    expect(await firstFor(folder, "feeding my dog")).toEqual(["pet"]);
    expect(await firstFor(folder, "revert a deployment")).toContain("release");
    expect(await firstFor(folder, "medieval poetry")).toEqual([]);

    expect([removeEmbeddings({ folder }), removeEmbeddings({ folder })]).toEqual([true, false]);
    expect(readdirSync(folder)).toEqual(["install.lock"]);
  });

  test.each(['{"pooling_mode_cls_token": true}', '{"pooling_mode": "cls"}'])(
    "is taken from a folder, with the settings that the folder or the user gives: %s",
    async (pooling) => {
      const model = scratch({
        ...modelFiles(),
        "1_Pooling/config.json": pooling,
        "sentence_bert_config.json": '{"max_seq_length": 128}',
        "config_sentence_transformers.json": '{"prompts": {"query": "q: ", "document": "d: "}}',
      });
      const folder = installedCopy(scratch());
      const installed = await install(folder, { model, passagePrefix: "" });
      expect(installed).toMatchObject({
        name: model,
        pooling: "cls",
        maxTokens: 128,
        queryPrefix: "q: ",
        passagePrefix: "",
      });
      expect(readdirSync(folder).filter((name) => name.startsWith("model-"))).toEqual([`model-${installed.id}`]);
      rmSync(model, { recursive: true });
      expect((await firstFor(folder, "feeding my dog"))[0]).toBe("pet");
    },
  );

  test("is fetched again after a 429 and a cut, with a token that no other host sees", async () => {
    const seen = { hub: new Set(), storage: new Set() };
    using storage = startHub((_, request) => void seen.storage.add(request.headers.get("authorization")));
    const cut = async function* () {
      yield "the start";
      await Bun.sleep(20);
      hub.stop(true);
      hub = Bun.serve({ hostname: "127.0.0.1", port, fetch: answer });
    };
    const faults = [() => new Response("", { status: 429, headers: { "retry-after": "0" } }), () => new Response(cut)];
    const answer = (request) => {
      seen.hub.add(request.headers.get("authorization"));
      return faults.shift()?.() ?? Response.redirect(new URL(new URL(request.url).pathname, storage.url).href);
    };
    let hub = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: answer });
    const { port } = hub;
    using _stop = { [Symbol.dispose]: () => hub.stop(true) };
    const model = await install(installedCopy(scratch()), { hub: hub.url.href, token: "made-up" });
    expect([model.dimensions, faults]).toEqual([384, []]);
    expect(seen).toEqual({ hub: new Set(["Bearer made-up"]), storage: new Set([null]) });
  });

  const weights = (response) => (file) => (file.endsWith(".onnx") ? response() : undefined);
  test.each([
    ["altered bytes", DEFAULT_MODEL, weights(() => new Response("altered")), "wrong checksum"],
    [
      "a server fault",
      DEFAULT_MODEL,
      weights(() => new Response("", { status: 503, headers: { "retry-after": "0" } })),
      "HTTP 503",
    ],
    ["an unknown name", "some/model", () => new Response("", { status: 401 }), "does not exist"],
    ["no ONNX export", "some/model", weights(() => new Response("", { status: 404 })), "exported to ONNX"],
    ["weights that are not a model", "some/model", weights(() => new Response("junk")), "could not be installed"],
    [
      "another pooling",
      "some/model",
      (file) => (file.startsWith("1_") ? Response.json({ pooling_mode: "lasttoken" }) : undefined),
      "pools by lasttoken",
    ],
    ["a folder that is not there", "./nowhere", undefined, "neither a folder nor"],
  ])("stays in place when an install meets %s", async (_, model, answer, message) => {
    using hub = startHub(answer);
    const folder = installedCopy(scratch());
    const before = installedModel(folder);
    await expect(install(folder, { model, hub: hub.url.href })).rejects.toThrow(message);
    expect([installedModel(folder), existsSync(join(folder, "staging"))]).toEqual([before, false]);
    expect(await checkEmbeddings(folder)).toMatchObject({ status: "ok", detail: `${DEFAULT_MODEL} runs` });
  });

  test("is not installed when the package registry fails, or while another install runs", async () => {
    using hub = startHub();
    using registry = startHub(() => new Response("", { status: 404 }));
    const folder = scratch();
    const environment = minimalEnv({ NPM_CONFIG_REGISTRY: registry.url.href });
    await expect(install(folder, { hub: hub.url.href, environment })).rejects.toThrow("runtime could not be installed");
    expect(await checkEmbeddings(folder)).toMatchObject({ detail: expect.stringContaining("not installed") });
    using _other = { [Symbol.dispose]: tryLock(join(folder, "install.lock")) };
    await expect(install(folder, { hub: hub.url.href })).rejects.toThrow("Another");
  });

  test("that is damaged is reported by doctor, and words go on", async () => {
    const folder = installedCopy(scratch());
    writeFileSync(join(folder, `model-${installedModel(folder).id}/model.onnx`), "junk");
    expect(await checkEmbeddings(folder)).toMatchObject({ status: "warn" });
    expect(await firstFor(folder, "puppy")).toEqual(["pet"]);
  });

  test("embeds any text, to vectors of length one, and a passage to its end", async () => {
    const folder = installedCopy(scratch());
    const model = join(folder, `model-${installedModel(folder).id}`);
    const embedder = new ProcessEmbedder({ runtime: join(folder, "runtime"), model, pooling: "mean" });
    const vectors = await embedder.embed(["", "\0", "😀", "鍵".repeat(4000), "x".repeat(4000), "[CLS] [SEP]"], "query");
    const endingIn = (end) => embedder.embed([`${"山川".repeat(150)}${end}`], "passage");
    const [dog, cat] = [await endingIn("犬"), await endingIn("花")];
    embedder.close();
    expect([vectors.length, dog.length, dog[0]]).toEqual([6, 2, cat[0]]);
    expect(dog[1]).not.toEqual(cat[1]);
    for (const vector of vectors) expect(Math.hypot(...vector)).toBeCloseTo(1);
  });

  test.each(["exit", "SIGKILL"])("keeps no process alive, and what it has embedded stays (%s)", async (end) => {
    const folder = installedCopy(scratch());
    const script = `
      const { Meaning } = await import(${JSON.stringify(join(import.meta.dir, "../meaning/meaning.ts"))});
      const { indexOf, numberedNotes } = await import(${JSON.stringify(join(import.meta.dir, "../documents.fixture.ts"))});
      const { clientOf } = await import(${JSON.stringify(join(import.meta.dir, "../meaning/service/service.fixture.ts"))});
      const meaning = new Meaning({ folder: process.env.FOLDER, embedder: clientOf, waitMs: 60_000 });
      const index = indexOf(numberedNotes(20_000), { meaning });
      console.log((await index.search({ text: "dog", limit: 1 })).meaning);
      while ((await meaning.progress()).embedded === 0) await Bun.sleep(20);
      if (process.env.END === "SIGKILL") process.kill(process.pid, "SIGKILL");`;
    const parent = Bun.spawn([process.execPath, "-e", script], { env: minimalEnv({ FOLDER: folder, END: end }) });
    expect(await parent.stdout.text()).toBe("partial\n");
    await parent.exited;

    const meaning = new Meaning({ folder, embedder: clientOf });
    const index = indexOf(numberedNotes(20_000), { meaning });
    const { embedded, total } = await meaning.progress();
    meaning.close();
    expect(embedded).toBeWithin(1, total);
    expect(await ids(index, "7")).toEqual(["n7"]);
  });
});
