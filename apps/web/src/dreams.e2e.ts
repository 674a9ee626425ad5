import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { DUPLICATES, MERGE } from "../../../packages/memory/src/dreams/dreams.fixture.ts";
import { harnesses, omp } from "../../../test/support/harnesses.ts";
import { offlineEnv } from "../../../test/support/librarian.ts";
import { startModel } from "../../../test/support/model.ts";
import { eventually, repoRoot, scratch, snapshot } from "../../../test/support/scratch.ts";
import { workerEnv } from "../../../test/support/workers.ts";
import { importOf, startWeb } from "./service.fixture.ts";

const command = [`${repoRoot}/start.sh`];
const withoutLog = (root) => ({ ...snapshot(root), "/log.md": "" });

// The shortest start delay is 30 s. The concurrent tests below run in that time.
describe.concurrent.if(omp.available())("the schedule", () => {
  test("a scheduled dream merges two duplicates into a proposal while the live files stay identical", async () => {
    const root = scratch(DUPLICATES);
    const before = snapshot(root);
    const meanwhile = [];
    using model = startModel(({ step }) => {
      meanwhile.push(snapshot(root));
      return MERGE[step] ? { calls: [MERGE[step]] } : "Merged the two deploy schedules.";
    });
    await using web = await startWeb(workerEnv(omp, model, root, { DREAM_START_DELAY: "30s" }), { command });
    const lastRun = await eventually(
      async () => {
        await Bun.sleep(500);
        return (await web.api("GET", "/dreams/status")).body.lastRun;
      },
      { timeoutMs: 240_000 },
    );
    expect(lastRun).toMatchObject({ trigger: "scheduled", ran: true, editCount: 2 });
    expect(model.requests[0].prompt).toContain("/deploy-2.md and /deploy.md look alike");
    for (const files of [...meanwhile, snapshot(root)]) expect(files).toEqual(before);

    const path = `/dreams/${lastRun.proposalId}`;
    const { edits } = (await web.api("GET", path)).body;
    expect(edits).toMatchObject([{ action: "delete" }, { after: expect.stringMatching(/Thursdays.*14:00/s) }]);
    expect((await web.api("POST", `${path}/approve`)).status).toBe(200);
    expect(snapshot(root)["/deploy.md"]).toBe(edits[1].after);
    expect(existsSync(`${root}/deploy-2.md`)).toBe(false);
    expect((await web.api("POST", `${path}/rollback`)).status).toBe(200);
    expect(withoutLog(root)).toEqual({ ...before, "/log.md": "" });
    expect((await web.api("POST", "/dreams/propose")).body.reason).toContain("declined");
  });
});

for (const harness of harnesses) {
  describe.concurrent.if(harness.available())(harness.backend, () => {
    test("a guided edit is staged, a model's failure is reported, and a stop ends the worker", async () => {
      const [root, TMPDIR] = [scratch(DUPLICATES), scratch()];
      const before = snapshot(root);
      const args = { path: "/cache.md", append: "It holds 512 MB.", log_summary: "Size" };
      using model = startModel([{ calls: [{ name: "patch_concept", args }] }, "Added the size."]);
      await using web = await startWeb(workerEnv(harness, model, root, { TMPDIR }), { command });
      const added = await web.api("POST", "/dreams/guided", { mode: "add", content: "The cache holds 512 MB." });
      expect(added).toMatchObject({ status: 201, body: { proposal: { kind: "add", paths: ["/cache.md"] } } });
      expect((await web.api("POST", `/dreams/${added.body.proposal.id}/reject`)).status).toBe(200);

      model.script = [{ status: 401 }];
      expect((await web.api("POST", "/dreams/propose")).body).toMatchObject({ ran: false, error: expect.any(String) });

      const asked = Promise.withResolvers();
      model.script = ({ signal }) => new Promise(() => asked.resolve(signal));
      const dreaming = web.api("POST", "/dreams/propose").catch(() => {});
      const request = await asked.promise;
      expect(await web.stop()).toBe(0);
      await Promise.all([dreaming, eventually(() => request.aborted)]);
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith("librarian"))).toEqual([]);
      expect(snapshot(root)).toEqual(before);
    });
  });
}

describe("a kill", () => {
  const version = (text) =>
    Object.fromEntries(
      Array.from({ length: 3000 }, (_, i) => [`/n/${1000 + i}.md`, `---\ntype: Fact\n---\n${text} ${i}\n`]),
    );

  /** Kills the service once the request has replaced its first file and before it has finished. */
  async function killDuring(web, root, path) {
    const first = Bun.file(`${root}/n/1000.md`);
    const old = await first.text();
    const request = web.api("POST", path).catch(() => {});
    while (old === (await Bun.file(first.name).text())) await Bun.sleep(1);
    await Promise.all([web.stop("SIGKILL"), request]);
    expect(existsSync(`${root}/.librarian/commit/journal.json`)).toBe(true);
  }

  test("during an apply or a rollback is taken back whole, and the action can be repeated", async () => {
    const root = scratch(version("Old"));
    const before = withoutLog(root);
    const start = () => startWeb(offlineEnv(root), { command });
    await using first = await start();
    const { id } = (await first.api("POST", "/dreams/guided?brief=1", importOf(version("New")))).body.proposal;
    await killDuring(first, root, `/dreams/${id}/approve`);

    await using second = await start();
    expect((await second.api("GET", `/dreams/${id}`)).body).toMatchObject({ status: "pending", stale: [] });
    expect(withoutLog(root)).toEqual(before);
    expect((await second.api("POST", `/dreams/${id}/approve`)).status).toBe(200);
    const applied = snapshot(root);
    expect(applied).toMatchObject(version("New"));
    await killDuring(second, root, `/dreams/${id}/rollback`);

    await using third = await start();
    expect((await third.api("GET", `/dreams/${id}`)).body.status).toBe("applied");
    expect(snapshot(root)).toEqual(applied);
    expect((await third.api("POST", `/dreams/${id}/rollback`)).status).toBe(200);
    expect(withoutLog(root)).toEqual(before);
  });
});
