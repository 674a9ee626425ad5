import { expect, test } from "bun:test";
import { claudeCode, codex, MODEL_KEY } from "./support/harnesses.ts";
import { startModel } from "./support/model.ts";
import { scratch } from "./support/scratch.ts";

for (const [client, args] of [
  [claudeCode, ["-p"]],
  [codex, ["exec", "--skip-git-repo-check"]],
]) {
  test.if(client.available())(`${client.backend} by itself runs on the scripted model`, async () => {
    using model = startModel([{ calls: [{ name: "no_such_tool" }] }, "Hello."]);
    const run = Bun.spawn([client.command, ...args, "Say hello."], {
      env: client.env(model),
      cwd: scratch(),
      stderr: "ignore",
    });

    expect(await run.stdout.text()).toBe("Hello.\n");
    expect(model.requests).toMatchObject([
      { prompt: "Say hello.", key: MODEL_KEY, step: 0, results: [] },
      { prompt: "Say hello.", step: 1, results: [expect.stringContaining("no_such_tool")] },
    ]);
  });
}
