import { describe, expect, test } from "bun:test";
import { harnesses, omp } from "../../../../test/support/harnesses.ts";
import { startModel } from "../../../../test/support/model.ts";
import { eventually, scratch, snapshot } from "../../../../test/support/scratch.ts";
import { workerEnv, write } from "../../../../test/support/workers.ts";
import { startWeb, TOKEN } from "../service.fixture.ts";

const FILES = { "db.md": "---\ntype: Fact\ntitle: Database\n---\nThe database is Postgres 17.\n" };
const WRITES = { calls: [write("/a.md", "First."), write("/b.md", "Second.")] };
const user = (content) => ({ role: "user", content });

describe.if(omp.available())("chat", () => {
  test("a turn sees passages and the latest turns but no secret, and what it writes is one change", async () => {
    using model = startModel([WRITES, "Stored both."]);
    const root = scratch(FILES);
    await using web = await startWeb(workerEnv(omp, model, root));
    const secret = "export API_KEY=made-up-9f8e7d6c5b4a39281706";
    const old = Array.from({ length: 40 }, (_, i) => user(`turn ${i}: ${"word ".repeat(1000)}`));
    const messages = [...old, user(`Which database? ${secret}`), user(`Remember that, and ${secret}`)];
    const { body } = await web.api("POST", "/chat", { messages });

    expect(body).toMatchObject({ answer: "Stored both.", warnings: [expect.stringContaining("Redacted")] });
    expect(body.filesChanged.sort()).toEqual(["/a.md", "/b.md"]);
    expect(body.steps).toHaveLength(2);
    expect(body.toolEvents).toHaveLength(4);
    const { prompt } = model.requests.find(({ tools }) => tools.length > 0);
    expect(prompt).toMatch(/Postgres 17[\s\S]*turn 39/);
    expect(prompt).not.toMatch(/9f8e7d6c|turn 0:/);
    expect(prompt.length).toBeLessThan(24_000);
    expect((await web.api("GET", "/history")).body.map(({ id }) => id)).toEqual([body.changeId]);
    expect((await web.api("GET", `/trace?id=${body.traceId}`)).body.kind).toBe("chat");
    expect((await web.api("POST", "/chat", { messages, model: "another" })).status).toBe(400);
  });
});

for (const harness of harnesses) {
  describe.if(harness.available())(`chat on ${harness.backend}`, () => {
    test("steps stream before the answer exists, and hanging up ends the turn with nothing written", async () => {
      using model = startModel(({ step }) => (step === 0 ? WRITES : new Promise(() => {})));
      const root = scratch(FILES);
      const before = snapshot(root);
      await using web = await startWeb(workerEnv(harness, model, root));
      const hangUp = new AbortController();
      const response = await fetch(`${web.url}/api/chat`, {
        method: "POST",
        headers: { authorization: `Bearer ${TOKEN}`, accept: "application/x-ndjson" },
        body: JSON.stringify({ messages: [user("Remember two things.")] }),
        signal: hangUp.signal,
      });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let text = ""; !text.includes('"type":"step"'); text += (await reader.read()).value) {
        expect(text).not.toMatch(/"type":"(?:error|done)"/);
      }
      hangUp.abort();

      const trace = await eventually(async () => (await web.api("GET", "/traces")).body[0]);
      expect(trace.error).toMatch(/cancel/i);
      expect(snapshot(root)).toEqual(before);
    });
  });
}
