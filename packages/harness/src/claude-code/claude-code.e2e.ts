import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { claudeCode, MODEL_KEY } from "../../../../test/support/harnesses.ts";
import { startModel } from "../../../../test/support/model.ts";
import { writeFiles } from "../../../../test/support/scratch.ts";
import { ask, failureOf, serveRun } from "../run.fixture.ts";

describe.if(claudeCode.available())("a real Claude Code worker", () => {
  test.each([
    ["deny", "did not get read_concept"],
    ["ask", "not allowed to call"],
  ])("fails when the user's own %s rule covers one of our tools", async (rule, message) => {
    using model = startModel([{ calls: [{ name: "read_concept" }] }, "A guess."]);
    using run = serveRun();
    const env = claudeCode.env(model);
    const settings = Bun.file(join(env.HOME, ".claude/settings.json"));
    const permissions = { [rule]: ["mcp__librarian-okf__read_concept"] };
    await settings.write(JSON.stringify({ ...(await settings.json()), permissions }));

    const error = await failureOf(ask({ backend: "claude-code", env }, run));
    expect(error).toMatchObject({ failure: "tools", message: expect.stringContaining(message) });
    expect(run.calls).toEqual([]);
  });

  test("bills a subscriber's key only if they have approved it", async () => {
    using model = startModel();
    using run = serveRun();
    const env = { ...claudeCode.env(model), ANTHROPIC_API_KEY: "made-up-key" };
    for (const approved of [[], ["made-up-key"]]) {
      const state = { oauthAccount: { accountUuid: "made-up" }, customApiKeyResponses: { approved } };
      writeFiles(env.HOME, { ".claude.json": JSON.stringify(state) });
      await ask({ backend: "claude-code", env }, run);
    }
    expect(model.requests.map(({ key }) => key)).toEqual([MODEL_KEY, "made-up-key"]);
  });
});
