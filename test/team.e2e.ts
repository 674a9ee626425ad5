import { describe, expect, test } from "bun:test";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { omp } from "./support/harnesses.ts";
import { connect } from "./support/librarian.ts";
import { startModel } from "./support/model.ts";
import { scratch, snapshot } from "./support/scratch.ts";
import { teammate } from "./support/team.ts";
import { replace, workerEnv, write } from "./support/workers.ts";

describe.if(omp.available())("workers and a team's notes", () => {
  test("one that files sees no personal note and loses nothing; one that answers reads both", async () => {
    const cwd = teammate("ada").repository({
      "librarian.toml": 'version = 1\nbundle = "memory"\ndocs = ["docs"]\n',
      "memory/deploys.md": note("Deploys are on Tuesdays."),
      "docs/ops.md": "# Operations\n\nDeploys need a ticket.\n",
    });
    const model = startModel([
      {
        calls: [
          { name: "search_knowledge", args: { query: "deploys" } },
          write("/docs/new.md", "Deploys freeze at 16:00."),
          replace("/memory/deploys.md", "Tuesdays.", "Tuesdays. Deploys freeze at 16:00."),
          { name: "delete_concept", args: { path: "/memory/freeze.md", log_summary: "Merged" } },
        ],
      },
      "Merged into /memory/deploys.md.",
    ]);
    const env = workerEnv(omp, model, scratch({ "mine.md": note("Zanzibar: deploys scare me.") }));
    await using agent = await connect({ env, cwd });
    const add = (content, suggested_path) => agent.call("memory_add", { content, suggested_path, scope: "team" });

    expect(await add("Deploys freeze at 16:00.", "/freeze.md")).toContain("updated repo:/memory/deploys.md");
    expect(Object.keys(snapshot(cwd))).toEqual(["/docs/ops.md", "/librarian.toml", "/memory/deploys.md"]);

    model.script = [
      { calls: [{ name: "delete_concept", args: { path: "/memory/port.md", log_summary: "No" } }] },
      "Dropped.",
    ];
    expect(await add("Staging listens on 8443.", "/port.md")).toContain("It stays as you wrote it");
    expect(snapshot(cwd)["/memory/port.md"]).toContain("8443");

    model.script = [{ calls: [replace("/memory/deploys.md", "Tuesdays", "Thursdays")] }, "Corrected."];
    await agent.call("memory_update", { path: "repo:/memory/deploys.md", instruction: "Deploys are on Thursdays." });
    expect(snapshot(cwd)["/memory/deploys.md"]).toContain("Thursdays");
    expect(JSON.stringify(model.requests)).not.toContain("Zanzibar");

    model.script = [
      { calls: [{ name: "read_concept", args: { path: "repo:/docs/ops.md" } }] },
      "Thursdays (repo:/memory/deploys.md), with a ticket (repo:/docs/ops.md), nervously (/mine.md).",
    ];
    const answer = await agent.call("memory_query", { question: "When are deploys?" });
    expect(answer).toContain("- repo:/memory/deploys.md (team note");
    expect(answer).toContain("- repo:/docs/ops.md (repository doc");
    expect(answer).toContain("- /mine.md (personal");
    expect(answer).not.toContain("Warning");
    model.stop();
  }, 280_000);
});
