import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../../../test/support/scratch.ts";
import { relay } from "../run.fixture.ts";
import { missingLogin } from "./login.ts";

const LOGIN = JSON.stringify({ active_provider: "nous", providers: { nous: { refresh_token: "made-up" } } });
const PACKAGE = "venv/lib/python3.12/site-packages/hermes_agent-0.19.0.dist-info";
const FROM_GIT = { [`${PACKAGE}/direct_url.json`]: "{}" };

test.each([
  ["from Git, with a login", FROM_GIT, true],
  ["from Git, with a login in the worker too", { ...FROM_GIT, ".hermes/profiles/librarian/auth.json": LOGIN }, false],
  ["from Git, with a key", { ...FROM_GIT, ".hermes/config.yaml": "model: {provider: openrouter}" }, false],
  ["0.19 from a package, with a login", {}, false],
])("whether the worker lacks a login: Hermes %s", (_, files, lacks) => {
  const HOME = scratch({
    "venv/pyvenv.cfg": "",
    "venv/bin/python": "",
    "venv/bin/hermes": "",
    [`${PACKAGE}/METADATA`]: "",
    ".hermes/config.yaml": "model: {provider: nous}",
    ".hermes/auth.json": LOGIN,
    ...files,
  });
  const HERMES_COMMAND = join(HOME, "venv/bin/hermes");
  chmodSync(HERMES_COMMAND, 0o755);
  expect(missingLogin({ env: { HOME }, HERMES_COMMAND, relay }) !== undefined).toBe(lacks);
});
