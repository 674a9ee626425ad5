import { expect, test } from "bun:test";
import { finish, replace } from "../../../../test/support/workers.ts";
import { note } from "../../../bundle/src/bundle.fixture.ts";
import { openBoth } from "../../../bundle/src/team/team.fixture.ts";
import { openDreams } from "../dreams/dreams.fixture.ts";
import { listTraces } from "../trace.ts";
import { runTeamTurn } from "./turn.ts";

test("when the commit of a good team turn fails, its trace says so", async () => {
  await using it = openDreams({});
  await using both = openBoth({ "memory/kiwi.md": note("Kiwis cost 2.") });
  const kb = both.repo;
  kb.commit = () => Promise.reject(new Error("The disk is full."));
  it.worker.script = () => [replace("/memory/kiwi.md", "cost 2.", "cost 2. They are green."), finish("Filed.")];
  const turn = runTeamTurn({ ...it.memory, kb }, { note: kb.read("/memory/kiwi.md") }, {});
  await expect(turn).rejects.toThrow("The disk is full.");
  expect(listTraces(it.kb.root)).toMatchObject([{ kind: "add", error: "The disk is full." }]);
});
