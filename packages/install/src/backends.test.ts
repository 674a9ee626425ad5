import { expect, test } from "bun:test";
import { defaultBackend } from "./components/list.ts";
import { scratchUser } from "./installation.fixture.ts";
import { settingsFor } from "./setup.ts";

const answers = (user, backend) => ({ bundle: user.at("notes"), backend, model: "", provider: "" });

test("Claude Code and Codex are offered, but never chosen unasked", () => {
  const user = scratchUser({}, ["claude", "codex"]);
  expect(defaultBackend(user.installation)).toBeUndefined();
  expect(user.findings().find(({ name }) => name === "Harness").remedy).toMatch(
    /--backend claude-code.*--backend codex/,
  );
});

test("setup stores the folders that Codex withholds, and Claude Code's only for its workers", () => {
  const user = scratchUser({}, ["claude", "codex"]);
  Object.assign(user.shell, { CODEX_HOME: "~/cx", XDG_CONFIG_HOME: user.at("xdg"), CLAUDE_CONFIG_DIR: user.at("cl") });
  const plain = settingsFor(user.installation, answers(user, undefined));
  expect(plain).toMatchObject({ CODEX_HOME: user.at("cx"), XDG_CONFIG_HOME: user.at("xdg") });
  expect(plain).not.toContainAnyKeys(["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_COMMAND"]);
  expect(settingsFor(user.installation, answers(user, "claude-code"))).toMatchObject({
    CLAUDE_CONFIG_DIR: user.at("cl"),
    CLAUDE_CODE_COMMAND: user.at("bin/claude"),
  });
});

test("doctor names the command for a Hermes login that the worker cannot borrow", () => {
  const login = JSON.stringify({ providers: { nous: { refresh_token: "made-up" } } });
  const user = scratchUser({ ".hermes/config.yaml": "model: {provider: nous}", ".hermes/auth.json": login }, [
    "hermes",
  ]);
  expect(user.findings()).toContainEqual(
    expect.objectContaining({ name: "Hermes worker login", remedy: "To log in, run `hermes -p librarian model`." }),
  );
});

test("doctor says when a chosen Codex has no login, or settings that cannot be read", () => {
  const user = scratchUser({}, ["codex"]);
  const finding = () => user.findings().find(({ name }) => name === "Codex worker login")?.detail;
  expect(finding()).toBeUndefined();
  user.shell.LIBRARIAN_AGENT_BACKEND = "codex";
  expect(finding()).toContain("auth.json");
  user.write({ ".codex/auth.json": "{}" });
  expect(finding()).toBeUndefined();
  user.write({ ".codex/config.toml": "\nmodel = " });
  expect(finding()).toContain("line 2 is not valid TOML");
});
