import { expect, test } from "bun:test";
import { snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { chat } from "./chat.ts";
import { HEALTHY, openDreams } from "./dreams/dreams.fixture.ts";
import { listTraces } from "./trace.ts";

test("a turn whose save is refused writes nothing, and its trace says that it failed", async () => {
  await using it = openDreams(HEALTHY);
  const args = { path: "/new.md", frontmatter: { type: "Fact" }, body: "The worker's.", log_summary: "New" };
  it.worker.script = () => [{ name: "write_concept", args }];
  const onEvent = () => writeFiles(it.kb.root, { "new.md": "Somebody else's." });
  await expect(chat(it.memory, [{ role: "user", content: "Remember it." }], { onEvent })).rejects.toThrow("/new.md");
  expect(snapshot(it.kb.root)["/new.md"]).toBe("Somebody else's.");
  expect(listTraces(it.kb.root)).toMatchObject([{ error: expect.stringContaining("/new.md") }]);
});
