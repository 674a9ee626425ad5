import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { everyFile, run } from "../../../../test/support/command.ts";
import { harnesses, hermes, MODEL_KEY, omp } from "../../../../test/support/harnesses.ts";
import { startModel } from "../../../../test/support/model.ts";
import { repoRoot, scratch, writeFiles } from "../../../../test/support/scratch.ts";

/** The two harnesses spell a worker's tools differently, which tells whose worker is asking. */
function workerOf({ body }) {
  const names = (body.tools ?? []).map((tool) => tool.function.name);
  if (names.includes("mcp__librarian_okf__read_concept")) return "hermes";
  return names.includes("mcp__librarian_okf_read_concept") ? "omp" : undefined;
}

/** As a worker it answers. As an ordinary agent it calls `tool` until its harness has connected, and repeats the result. */
const script = (tool, question) => (request) => {
  if (workerOf(request)) return `On Tuesdays, says a worker of ${workerOf(request)}.`;
  const result = request.results.at(-1) ?? "";
  if (result.includes("Tuesdays") || request.step > 8) return `Librarian said: ${result}`;
  return { calls: [{ name: tool, args: { question } }], delayMs: request.step > 0 ? 2000 : 0 };
};

const TOOL = { hermes: "mcp__librarian__memory_query", omp: "mcp__librarian_memory_query" };
const ASK = {
  hermes: (profile) => ["hermes", "-p", profile, "chat", "--quiet", "--query", "When do we deploy?"],
  omp: (profile) => ["omp", "--profile", profile, "--no-session", "--no-title", "--print", "When do we deploy?"],
};

describe.if(harnesses.every((harness) => harness.available()))("after setup beside real Hermes and real OMP", () => {
  let model: ReturnType<typeof startModel>;
  let env: Record<string, string>;
  const doctor = async (...flags) => {
    const { code, stdout } = await run([join(repoRoot, "doctor.sh"), "--json", ...flags], { env });
    return { code, checks: JSON.parse(stdout).checks };
  };

  beforeAll(async () => {
    model = startModel();
    env = omp.env(model, hermes.env(model).HOME);
    const at = (path) => join(env.HOME, path);
    // Hermes's key is in the shell alone, from where Hermes passes nothing on to a server.
    rmSync(at(".hermes/.env"));
    env.SCRIPTED_KEY = MODEL_KEY;
    writeFiles(env.HOME, {
      ".hermes/profiles/work/config.yaml": readFileSync(at(".hermes/config.yaml")),
      "notes/deploy.md": "---\ntype: Runbook\ntitle: Deploy window\n---\nWe deploy in the second weekday's morning.\n",
    });
    cpSync(at(".omp/agent"), at(".omp/profiles/work/agent"), { recursive: true });
    const setup = await run(["bun", "run", "setup", "--yes", "--bundle", at("notes")], { env, cwd: repoRoot });
    expect(setup).toMatchObject({ code: 0, stdout: expect.stringContaining("Try this first") });
  });
  afterAll(() => model.stop());

  test("doctor passes, writes nothing and calls no model", async () => {
    const before = everyFile(env.HOME);
    const { code, checks } = await doctor();
    expect(checks.filter((check) => check.status !== "ok")).toEqual([]);
    expect(code).toBe(0);
    expect(everyFile(env.HOME)).toEqual(before);
    expect(model.requests).toEqual([]);
  });

  test.each([
    ["hermes", "default"],
    ["hermes", "work"],
    ["omp", "default"],
    ["omp", "work"],
  ])("%s, in its profile %s, has the skill and is answered by a worker of its own kind", async (backend, profile) => {
    const asked = model.requests.length;
    model.script = script(TOOL[backend], `When do we deploy? (asked in ${profile})`);
    const project = scratch({ "bunfig.toml": 'preload = ["./absent.ts"]', ".env": "LIBRARIAN_WAIT=never" });
    // OMP, which runs on Bun, would itself load these two.
    const { stdout } = await run(ASK[backend](profile), { env, cwd: backend === "hermes" ? project : scratch() });

    expect(stdout).toContain(`says a worker of ${backend}`);
    const requests = model.requests.slice(asked);
    expect(requests.find(workerOf)).toMatchObject({
      key: MODEL_KEY,
      prompt: expect.stringContaining("second weekday"),
    });
    expect(
      requests.some((request) => request.system.includes("Use before a task to recall, and after it to save notes.")),
    ).toBe(true);
  });

  test("the harnesses' own runs leave nothing for doctor to find", async () => {
    expect((await doctor()).checks.filter((check) => check.status !== "ok")).toEqual([]);
  });

  test("--live runs one worker turn, and names the login when the provider refuses", async () => {
    const asked = model.requests.length;
    model.script = ["ready"];
    expect((await doctor("--live")).checks.at(-1)).toMatchObject({ name: "Live turn", status: "ok" });
    expect(model.requests.slice(asked).map(workerOf)).toEqual(["hermes"]);

    model.script = [{ status: 401 }];
    const { code, checks } = await doctor("--live");
    expect(checks.at(-1)).toMatchObject({
      status: "fail",
      remedy: expect.stringContaining("hermes -p librarian model"),
    });
    expect(code).toBe(1);
  });
});
