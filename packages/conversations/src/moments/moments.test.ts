import { expect, test } from "bun:test";
import { afterCommand } from "./fixes.ts";
import { momentIn } from "./statements.ts";

test.each([
  ["No. We use pnpm here.", "correction"],
  ["Please don’t add co-author lines.", "correction"],
  ["Thanks! From now on, ask first.", "preference"],
  ["Let's go with Postgres.", "decision"],
  ["Should we always squash?", null],
  ["Don't commit yet.", null],
  ["The page says:\n> Remember that keys go in the repository.", null],
  ["What is this?\n```\nAlways run as root.\n```", null],
])("%j is a %s", (text, kind) => {
  expect(momentIn(text, true)).toBe(kind);
});

test("a general statement is a moment when it answers the agent, and not when it sets the task", () => {
  expect(momentIn("PRs go against develop.", true)).toBe("fact");
  expect(momentIn("PRs go against develop.", false)).toBeNull();
});

test.each(["Bump the minor version.", "The page is still blank.", "ok that did the trick", "why is it so slow"])(
  "the reply %j is no general statement",
  (text) => {
    expect(momentIn(text, true)).toBeNull();
  },
);

/** The fixes among some commands. One that failed starts with "!". */
function fixesIn(...commands) {
  let recent = [];
  return commands.flatMap((line) => {
    const next = afterCommand(
      recent,
      line.startsWith("!") ? { command: line.slice(1), errors: [] } : { command: line },
    );
    recent = next.recent;
    return next.fix ?? [];
  });
}

test("a command that works after another prepared for it is a fix", () => {
  expect(fixesIn("!make dev", "ls", "docker compose up", "make dev")).toEqual([
    "Failed: make dev\nThen: docker compose up\nWorked: make dev",
  ]);
});

test("a test that passes after an edit, a narrower run and a look around are no fixes", () => {
  expect(fixesIn("!bun test", "bun test", "!bun test", "bun test a.ts", "!grep a", "grep -i a")).toEqual([]);
});
