import { expect, test } from "bun:test";
import { claudeCode, lines } from "../../../../packages/conversations/src/transcripts.fixture.ts";
import { librarian, offlineEnv } from "../../../../test/support/librarian.ts";
import { scratch, writeFiles } from "../../../../test/support/scratch.ts";

test("learn --dry-run prints all of a long excerpt, as the worker would see it", async () => {
  const settings = { LIBRARIAN_CONVERSATIONS: "true", LIBRARIAN_LEARN: "true", LIBRARIAN_LEARN_FROM: "claude-code" };
  const env = { ...offlineEnv(scratch()), ...settings };
  const text = `Always use pnpm. ${"It saves disk. ".repeat(40)}That is all.`;
  writeFiles(env.HOME, { ".claude/projects/api/one.jsonl": lines(claudeCode().person(text)) });
  expect((await librarian(["learn", "--dry-run"], { env })).stdout).toContain(text);
});
