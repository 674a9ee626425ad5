import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { hermes } from "../../../test/support/harnesses.ts";
import { startModel } from "../../../test/support/model.ts";
import { everyByte, scratch } from "../../../test/support/scratch.ts";
import { eraseWorkerConversations } from "./index.ts";
import { ensureWorkerProfile } from "./profile/profile.fixture.ts";
import { relay } from "./run.fixture.ts";

test.if(hermes.available())("old workers' conversations leave Hermes's profile, and a person's own stays", async () => {
  using model = startModel();
  const env = hermes.env(model);
  ensureWorkerProfile({ backend: "hermes", env, relay });
  for (const [source, text] of Object.entries({ librarian: "zebrafinch", cli: "kingfisher" })) {
    const chat = [hermes.command, "-p", "librarian", "chat", "--quiet", "--source", source, "--query", text];
    await Bun.spawn(chat, { env, cwd: scratch(), stderr: "ignore" }).exited;
  }
  expect(everyByte(env.HOME)).toContain("zebrafinch");

  await eraseWorkerConversations({ env, relay });
  expect(everyByte(env.HOME).includes("zebrafinch")).toBe(false);
  expect(everyByte(env.HOME).includes("kingfisher")).toBe(true);
});

test("old workers' rejected requests leave OMP's logs, and the user's own stay", async () => {
  const request = (system) => JSON.stringify({ messages: [{ content: system }, { content: "zebrafinch" }] });
  const HOME = scratch({
    ".omp/profiles/librarian/logs/http-400-requests/1.json": request("You are Librarian's worker."),
    ".omp/logs/http-400-requests/2.json": request("You are Librarian's worker."),
    ".omp/logs/http-400-requests/3.json": request("You are a coding agent."),
  });
  await eraseWorkerConversations({ env: { HOME }, relay });
  await eraseWorkerConversations({ env: { HOME }, relay, OMP_PROFILE_AGENT_DIR: join(HOME, "elsewhere") });
  expect(readdirSync(HOME, { recursive: true }).filter((path) => path.endsWith(".json"))).toEqual([
    ".omp/logs/http-400-requests/3.json",
  ]);
});
