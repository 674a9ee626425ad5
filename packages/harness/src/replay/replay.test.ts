// How a turn's outcome is read from frames that the pinned harnesses really sent. After a change of pin, record them
// again: RECORD_FRAMES=1 bun test --timeout 120000 packages/harness/src/replay
import { describe, expect, test } from "bun:test";
import { harnesses } from "../../../../test/support/harnesses.ts";
import { failureOf } from "../run.fixture.ts";
import { replay } from "./replay.fixture.ts";

const READ = { calls: [{ name: "read_concept", args: { path: "/deploy.md" } }] };
const LOGINS = { hermes: "hermes -p librarian model", omp: "omp --profile librarian" };

for (const harness of harnesses) {
  describe(`a recorded ${harness.backend} worker`, () => {
    test("goes on after a tool reports an error", async () => {
      const answer = () => ({ isError: true, content: [{ type: "text", text: "Bad arguments" }] });
      const turn = await replay(harness, "tool-error", [READ, "It is not there."], { answer });
      expect(turn.text).toBe("It is not there.");
    });

    test("names the login on a 401 after a tool call", async () => {
      const error = await failureOf(replay(harness, "401", [READ, { status: 401, message: "Incorrect API key" }]));
      expect(error).toMatchObject({ failure: "auth", message: expect.stringContaining(LOGINS[harness.backend]) });
    });

    test("quotes a provider that refuses the request", async () => {
      const error = await failureOf(replay(harness, "400", [{ status: 400, message: "Unsupported sampling option" }]));
      expect(error).toMatchObject({ failure: "model", message: expect.stringContaining("Unsupported sampling") });
    });

    test("fails when the model says nothing", async () => {
      expect(await failureOf(replay(harness, "empty-reply", [""]))).toMatchObject({ failure: "no-answer" });
    });

    test("fails when the reply runs past the output limit", async () => {
      const script = () => ({ text: `Half of answer ${crypto.randomUUID()}`, finish: "length" });
      const error = await failureOf(replay(harness, "output-limit", script));
      // Hermes gives no reason, only the pieces that it got.
      expect(error.message).toMatch(/output limit|model failed.*Half of answer/);
    });
  });
}
