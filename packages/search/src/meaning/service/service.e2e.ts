import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { keepingAlive } from "@librarian/base/jobs";
import { hasEmbeddings, installedCopy } from "../../../../../test/support/embeddings.ts";
import { eventually, scratch } from "../../../../../test/support/scratch.ts";
import { ids, indexOf, note } from "../../documents.fixture.ts";
import { removeEmbeddings } from "../../install/index.ts";
import { installedModel, installPaths } from "../model.ts";
import { socketOf } from "./address.ts";
import { ServedMeaning } from "./served-meaning.ts";
import { clientOf } from "./service.fixture.ts";
import { serveModel } from "./service.ts";

/** The ids of the processes that run a program on this installation. */
function running(program, folder) {
  const lines = Bun.spawnSync(["ps", "axww", "-o", "pid=,command="]).stdout.toString().split("\n");
  return lines
    .filter((line) => line.includes(program) && line.includes(folder))
    .map((line) => Number.parseInt(line, 10));
}

function installation() {
  const folder = installedCopy(join(scratch(), "a home whose path is too long for a socket ".repeat(3)));
  const model = installedModel(folder);
  return {
    folder,
    client: () => clientOf(folder, model),
    socket: () => socketOf(installPaths(folder).model(model.id)),
  };
}

describe.if(hasEmbeddings())("the embedding service", () => {
  test("is one private process for clients that start at once, comes back when killed, and ends with its model", async () => {
    const { folder, client, socket } = installation();
    const embed = () => keepingAlive(client().embed(["a dog"], "query"));
    const vectors = await Promise.all([embed(), embed(), embed(), embed()]);
    expect(vectors.map(([vector]) => vector.length)).toEqual([384, 384, 384, 384]);
    await eventually(() => running("service-main", folder).length === 1);
    expect(running("embedder-", folder)).toHaveLength(1);
    const first = socket();
    expect(statSync(dirname(first)).mode & 0o777).toBe(0o700);

    process.kill(running("service-main", folder)[0], "SIGKILL");
    expect(await embed()).toEqual(vectors[0]);
    expect(existsSync(dirname(first))).toBe(false);

    const second = socket();
    removeEmbeddings({ folder });
    await eventually(() => running("", folder).length === 0);
    expect(existsSync(dirname(second))).toBe(false);
  });

  test("ends when it is idle", async () => {
    const { folder, socket } = installation();
    const serving = serveModel(folder, 1500);
    await eventually(socket);
    await serving;
    expect(socket()).toBeUndefined();
  });

  test("compares for a process that loads no vector, which goes by words until then and starts nothing", async () => {
    const { folder, client } = installation();
    const cache = join(scratch(), "cache");
    const file = join(cache, "index.sqlite");
    const meaning = new ServedMeaning(client());
    const build = (notes) => {
      mkdirSync(cache);
      const db = new Database(file);
      db.run("PRAGMA journal_mode = WAL");
      return indexOf(notes, { meaning }, db);
    };
    const finds = (index, id) => eventually(async () => (await ids(index, "feeding my dog")).join() === id);
    const index = build([note("gone", "Tax is due in April"), note("pet", "The puppy eats twice a day")]);
    expect(await index.search({ text: "puppy", limit: 5 })).toMatchObject({
      meaning: "unavailable",
      hits: [{ id: "pet" }],
    });
    expect([meaning.wasDown, running("", folder)]).toEqual([true, []]);

    await meaning.warm(file);
    await finds(index, "pet");
    index.remove("pet");
    index.put(note("food", "The hound gets dry food"));
    await finds(index, "food");

    rmSync(cache, { recursive: true });
    await finds(build([note("anew", "The puppy eats twice a day")]), "anew");
  });
});
