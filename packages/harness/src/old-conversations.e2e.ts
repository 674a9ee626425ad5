import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { hermes } from "../../../test/support/harnesses.ts";
import { everyByte, minimalEnv, scratch } from "../../../test/support/scratch.ts";
import { eraseWorkerConversations } from "./index.ts";
import { relay } from "./run.fixture.ts";

/** Stores a worker's session and a person's, with Hermes's own code. */
const STORE = `
from hermes_state import SessionDB
db = SessionDB()
for source, text in [("librarian", "zebrafinch"), ("cli", "kingfisher")]:
    db.create_session(source, source)
    db.append_message(source, "user", text)
`;

test.if(hermes.available())("old workers' conversations leave Hermes's profile, and a person's own stays", async () => {
  const HOME = scratch({
    ".hermes/profiles/librarian/logs/agent.log": "zebrafinch",
    ".hermes/profiles/librarian/sessions/request_dump_1.json": "zebrafinch",
  });
  const env = minimalEnv({ HOME, HERMES_HOME: join(HOME, ".hermes/profiles/librarian") });
  expect(await Bun.spawn([join(dirname(hermes.command), "python"), "-c", STORE], { env }).exited).toBe(0);

  await eraseWorkerConversations({ env: { HOME }, relay });
  expect(everyByte(HOME).includes("zebrafinch")).toBe(false);
  expect(everyByte(HOME).includes("kingfisher")).toBe(true);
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

test("workers' logs leave Claude Code's cache on macOS, and a project's stay", async () => {
  const cache = "Library/Caches/claude-cli-nodejs";
  const HOME = scratch({ [`${cache}/-tmp-librarian-worker-a1B2c3-work/log`]: "", [`${cache}/-src-librarian/log`]: "" });
  await eraseWorkerConversations({ env: { HOME }, relay });
  expect(readdirSync(join(HOME, cache))).toEqual(["-src-librarian"]);
});
