import { expect, test } from "bun:test";
import { diffOf } from "@librarian/bundle";
import { everyByte } from "../../../../../test/support/scratch.ts";
import { finish, write } from "../../../../../test/support/workers.ts";
import { HEALTHY, openDreams } from "../../dreams/dreams.fixture.ts";
import { add, forget } from "../../index.ts";

test("what a worker drops of a note is quoted or in the concept's history, until that is forgotten", async () => {
  await using it = openDreams(HEALTHY);
  it.worker.script = () => [write("/kiwi.md", "Kiwis cost 2. Kiwis are sold loose."), finish("Filed.")];
  await add(it.memory, { content: "Kiwis cost 2. Kiwis are not sold loose. They bruise easily." });
  expect(it.kb.read("/kiwi.md").body).toContain("> Kiwis are not sold loose.");
  const [{ id }] = it.kb.history({ path: "/kiwi.md" });
  expect(it.kb.change(id).edits.map(diffOf).join("")).toContain("They bruise easily.");
  await forget(it.kb, "/kiwi.md");
  expect(everyByte(it.kb.root)).not.toContain("bruise");
});

test("a note that a concept already said is forgotten with that concept", async () => {
  await using it = openDreams(HEALTHY);
  it.worker.script = () => [write("/kiwi.md", "Kiwis cost 2."), finish("Filed.")];
  await add(it.memory, { content: "Kiwis cost 2." });
  it.worker.script = () => [finish("Known.", { note: ["/kiwi.md"] })];
  expect((await add(it.memory, { content: "Kiwis cost 2 apiece." })).state).toBe("filed");
  await forget(it.kb, "/kiwi.md");
  expect(everyByte(it.kb.root)).not.toContain("apiece");
});
