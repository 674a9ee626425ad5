import { expect, test } from "bun:test";
import { omp } from "../../test/support/harnesses.ts";
import { startModel } from "../../test/support/model.ts";
import { workerEnv, write } from "../../test/support/workers.ts";

test.if(omp.available())("the evaluation tells good work from bad", async () => {
  let filed = 0;
  // This model files each note as a concept of its own, so it never corrects or links, and it knows one answer.
  using model = startModel(({ prompt, step }) => {
    const last = JSON.parse(prompt.trim().split("\n").at(-1));
    if (typeof last === "string") return last.includes("port") ? "7590 (/5.md)." : "It is 12 (/made-up.md).";
    return step ? "Stored." : { calls: [write(`/${filed++}.md`, last.text)] };
  });
  const child = Bun.spawn([process.execPath, `${import.meta.dir}/main.ts`], { env: workerEnv(omp, model, "") });
  const verdicts = (await child.stdout.text()).match(/^(?:ok|FAIL)/gm).join(" ");
  expect(verdicts).toBe("ok ok ok ok ok ok FAIL ok FAIL FAIL ok ok FAIL FAIL FAIL FAIL FAIL FAIL FAIL");
  expect(await child.exited).toBe(1);
});
