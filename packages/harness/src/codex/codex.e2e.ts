import { expect, test } from "bun:test";
import { codex } from "../../../../test/support/harnesses.ts";
import { startModel } from "../../../../test/support/model.ts";
import { ask, serveRun, TOOLS } from "../run.fixture.ts";

test.if(codex.available())("one of Codex's own models gets no scripting or patch tool", async () => {
  using model = startModel([{ calls: [{ name: "read_concept" }] }, "Done."]);
  using run = serveRun();
  await ask({ backend: "codex", env: codex.env(model), CODEX_MODEL: "gpt-6.3-astra" }, run);
  const others = model.requests[0].tools.filter((name) => !name.includes("mcp_resource"));
  expect(others.toSorted()).toEqual(TOOLS.toSorted());
  expect(run.calls).toHaveLength(1);
});
