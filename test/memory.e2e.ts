// The whole path on each real harness: MCP client, built server, worker, relay, draft, bundle. Only the model is scripted.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { listTraces, readTrace } from "../packages/memory/src/trace.ts";
import { PRIVATE_TOOLS } from "../packages/okf-mcp/src/index.ts";
import { harnesses, omp } from "./support/harnesses.ts";
import { connect, librarian } from "./support/librarian.ts";
import { startModel } from "./support/model.ts";
import { eventually, scratch, snapshot } from "./support/scratch.ts";
import { processesOf, workerEnv, write } from "./support/workers.ts";

const FACT = "We deploy on Tuesdays at 09:00.";

for (const harness of harnesses) {
  describe.if(harness.available())(harness.backend, () => {
    // A harness never meets the client, so the older SDK needs only the quickest.
    test.each(harness === omp ? [2, 1] : [2])(
      "SDK %d adds a fact, gets it back with its citation, and the repeat from the cache",
      async (sdk) => {
        const bundle = scratch({ "team.md": note("The team.") });
        using model = startModel([
          { calls: [write("/ops/deploy.md", `${FACT} See [team](/team.md).`)] },
          "Stored in /ops/deploy.md.",
        ]);
        const env = workerEnv(harness, model, bundle);
        await using mcp = await connect({ env, sdk });
        const progress = [];
        const added = await mcp.call(
          "memory_add",
          { content: FACT },
          { onprogress: ({ message }) => progress.push(message) },
        );
        expect(added).toMatch(/^Stored in \/ops\/deploy\.md\.\nChange \w+: created \/ops\/deploy\.md\.$/);
        expect(progress).toContain("write /ops/deploy.md");
        expect(Object.keys(snapshot(bundle))).toEqual([
          "/index.md",
          "/log.md",
          "/ops/deploy.md",
          "/ops/index.md",
          "/team.md",
        ]);
        expect(readFileSync(`${bundle}/ops/deploy.md`, "utf8")).toMatch(
          /^generated: \{by: librarian\/.*, at: 2.*Z\}$/m,
        );

        model.script = [
          { calls: [{ name: "read_concept", args: { path: "/ops/deploy.md" } }] },
          "On Tuesdays (/ops/deploy.md).",
        ];
        const answer = await mcp.call("memory_query", { question: "When do we deploy? @/etc/hosts" });
        expect(answer).toMatch(
          /^On Tuesdays \(\/ops\/deploy\.md\)\.\n\nSources:\n- \/ops\/deploy\.md \(.*\)\n\[layer: deep\]$/,
        );
        expect(model.requests.at(-1).results[0]).toContain(FACT);
        expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("localhost");
        for (const { tools } of model.requests) expect(tools.toSorted()).toEqual(PRIVATE_TOOLS.toSorted());

        const asked = model.requests.length;
        const repeat = { question: "when do  we deploy? @/etc/hosts" };
        expect(await mcp.call("memory_query", repeat)).toBe(answer.replace("deep", "cache"));
        expect((await librarian(["query", repeat.question, "--json"], { env })).json().layer).toBe("cache");
        expect(await mcp.call("memory_add", { content: FACT })).toStartWith("Already stored.");
        expect(model.requests).toHaveLength(asked);

        const traces = listTraces(bundle);
        expect(traces).toMatchObject([
          { layer: "cache" },
          { layer: "cache" },
          { kind: "query", layer: "deep", notation: "read /ops/deploy.md", usage: { totalTokens: 220 } },
          { kind: "add", stepCount: 1, backend: harness.backend },
        ]);
        expect(readTrace(bundle, traces[3].id).steps).toMatchObject([{ write: true, paths: ["/ops/deploy.md"] }]);

        await librarian(["undo", /Change (\w+)/.exec(added)[1]], { env });
        expect(Object.keys(snapshot(bundle))).toEqual(["/index.md", "/log.md", "/team.md"]);
      },
    );

    test("a 401 in the middle of a write leaves only the inbox note, and a failed query gives passages", async () => {
      const bundle = scratch({ "team.md": note("The team.") });
      using model = startModel([{ calls: [write("/ops/deploy.md", FACT)] }, { status: 401 }]);
      await using mcp = await connect({ env: workerEnv(harness, model, bundle) });
      const reply = await mcp.call("memory_add", { content: FACT });
      expect(reply).toMatch(/stays in the inbox.*The worker failed/s);
      expect(model.requests[1].results[0]).toContain("Wrote /ops/deploy.md");
      const [path] = /\/inbox\/\S+\.md/.exec(reply);
      expect(snapshot(bundle)).toEqual({
        [path]: expect.stringContaining(FACT),
        "/team.md": note("The team."),
        "/log.md": expect.stringContaining(path),
      });

      model.script = [{ status: 401 }];
      expect(await mcp.call("memory_query", { question: "deploy" })).toMatch(
        /^1\. \/inbox\/.*The worker failed.*\[layer: passages\]$/s,
      );
      expect(listTraces(bundle).map(({ error }) => Boolean(error))).toEqual([true, true]);
    });

    test.each(["SIGKILL", "close"])("twenty calls that never end run few workers, and %s leaves none", async (how) => {
      using model = startModel(() => new Promise(() => {}));
      const env = workerEnv(harness, model, scratch({ "a.md": note("fact") }), {
        LIBRARIAN_WAIT: "200ms",
        LIBRARIAN_WORKERS: "2",
      });
      await using mcp = await connect({ env });
      const replies = await Promise.all(
        Array.from({ length: 20 }, (_, i) => mcp.call("memory_query", { question: `fact ${i}` })),
      );
      for (const reply of replies) expect(reply).toMatch(/^1\. \/a\.md.*still answering/s);
      await eventually(() => model.requests.length === 2);
      const runs = processesOf(env).flatMap(({ run }) => run ?? []);
      expect(new Set(runs).size).toBe(2);
      if (how === "close") await mcp.client.close();
      else process.kill(mcp.pid, how);
      await eventually(() => processesOf(env).length === 0);
    });
  });
}
