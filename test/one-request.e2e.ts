// The common filing and the common answer cost one small model request, on each real harness.
import { describe, expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { allHarnesses } from "./support/harnesses.ts";
import { connect } from "./support/librarian.ts";
import { sizeOf, startModel } from "./support/model.ts";
import { eventually, repoRoot, scratch } from "./support/scratch.ts";
import { finish, processesOf, workerEnv, write } from "./support/workers.ts";

const FACT = "A rollback of a release must be announced in #ops within 5 minutes.";
const PATH = "/runbooks/rollback.md";
const APPEND = { name: "patch_concept", args: { path: PATH, append: FACT, log_summary: "Added the notice" } };

for (const harness of allHarnesses) {
  describe.if(harness.available())(harness.backend, () => {
    test("a filing and an answer take one request each, and a failed write takes another", async () => {
      const bundle = scratch();
      cpSync(`${repoRoot}/examples/bundle`, bundle, { recursive: true });
      using model = startModel([{ calls: [APPEND, finish("Added to the runbook.")] }, "A second request."]);
      const env = workerEnv(harness, model, bundle);
      await using mcp = await connect({ env });
      expect(await mcp.call("memory_add", { content: FACT })).toMatch(/^Added to the runbook\.\nChange \w+: updated/);
      expect(readFileSync(bundle + PATH, "utf8")).toEndWith(`${FACT}\n`);

      model.script = [{ calls: [finish(`Within 5 minutes (${PATH}).`)] }, "A second request."];
      const answer = await mcp.call("memory_query", { question: "How soon is a rollback announced?" });
      expect(answer).toMatch(/^Within 5 minutes.*Sources:\n- \/runbooks\/rollback\.md.*\[layer: hot\]$/s);
      await eventually(() => processesOf(env).every(({ run }) => !run));
      expect(model.requests).toHaveLength(2);
      for (const request of model.requests) {
        expect(request.prompt).toContain(`{"path":"${PATH}","state"`);
        expect(sizeOf(request)).toBeLessThan(12_000);
      }

      // Some harnesses reject a call that lacks an argument, and others pass it on.
      const malformed = { name: "write_concept", args: { path: "/lemon.md" } };
      model.script = [{ calls: [write("/kiwi.md", "Kiwis cost 2."), malformed, finish("Early.")] }, "Late."];
      expect(await mcp.call("memory_add", { content: "Kiwis cost 2." })).toStartWith("Late.");
      expect(model.requests.at(-1).results.at(-1)).toContain("Not finished");
    });
  });
}
