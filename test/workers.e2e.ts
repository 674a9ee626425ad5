// What memory makes of a worker's turn. That is the same on both harnesses, so it runs on the quicker one.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { listTraces } from "../packages/memory/src/trace.ts";
import { omp } from "./support/harnesses.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { startModel } from "./support/model.ts";
import { eventually, everyByte, scratch, snapshot } from "./support/scratch.ts";
import { processesOf, replace, workerEnv, write } from "./support/workers.ts";

async function start(files, script, settings = {}) {
  const [bundle, model] = [scratch(files), startModel(script)];
  const env = workerEnv(omp, model, bundle, settings);
  const cwd = scratch();
  const mcp = await connect({ env, cwd });
  return {
    ...mcp,
    cwd,
    bundle,
    model,
    env,
    text: (path) => readFileSync(bundle + path, "utf8"),
    inbox: () => Object.keys(snapshot(bundle)).filter((path) => path.startsWith("/inbox/")),
    turns: () => model.requests.filter(({ step }) => step === 0).length,
    [Symbol.asyncDispose]: () => mcp.client.close().then(model.stop),
  };
}

const noteIn = (prompt) => JSON.parse(prompt.trim().split("\n").at(-1));
const offline = (bundle, ...args) => librarian(args, { env: offlineEnv(bundle) });

describe.if(omp.available())("query", () => {
  test("no prompt holds a hand-written secret, nor the part of one before a cut", async () => {
    const token = `ghp_${"q7Zx".repeat(9)}`;
    const files = {
      "a.md": note("The staging password is Xk29fjq0Lm"),
      "b.md": note(`${"word ".repeat(37)}${token}`),
    };
    await using it = await start(files, ["It is masked (/a.md)."]);
    await it.call("memory_query", { question: "What is the staging password?" });
    const { prompt } = it.model.requests[0];
    expect(prompt).toMatch(/password is \[MASKED-\w+\][\s\S]*word \[MASKED/);
    expect(prompt).not.toMatch(/Xk29|q7Zx/);
  });

  test("one request is enough for a hot answer; an outside edit ends its time in the cache", async () => {
    await using it = await start({ "a.md": note("We deploy on Tuesdays."), "fresh.md": note("Unrelated news.") }, [
      "Tuesdays (/a.md).",
    ]);
    expect(await it.call("memory_query", { question: "/model When do we deploy?" })).toEndWith("[layer: hot]");
    expect(it.model.requests).toHaveLength(1);
    expect(it.model.requests[0].prompt).toMatch(
      /We deploy on Tuesdays.*Changed recently.*Unrelated news.*"\/model When do we deploy\?"/s,
    );
    await it.call("memory_query", { question: "Which day?" });
    expect(it.model.requests[1].prompt).toMatch(/Answered recently.*Tuesdays \(\/a\.md\)/s);

    writeFileSync(`${it.bundle}/a.md`, note("We deploy on Fridays."));
    it.model.script = ["Fridays (/a.md)."];
    expect(await it.call("memory_query", { question: "/model When do we deploy?" })).toStartWith("Fridays");
    expect(it.model.requests[2].prompt).not.toContain("Tuesdays");
  });

  test("made-up citations are flagged; neither they nor a failure are cached; a write is refused", async () => {
    const old = "generated: {by: a/1, at: 2020-01-01T00:00:00Z}";
    await using it = await start({ "a.md": note("apple", old), "b.md": note("berry", old) }, [{ status: 401 }]);
    const before = snapshot(it.bundle);
    expect(await it.call("memory_query", { question: "apple" })).toEndWith("[layer: passages]");
    it.model.script = [{ calls: [write("/x.md", "x")] }, "Yes (/a.md, /b.md, /none.md)."];
    expect(await it.call("memory_query", { question: "apple" })).toMatch(
      /\/none\.md, which does not exist.*\/b\.md, which the worker never saw/s,
    );
    expect(it.model.requests.at(-1).results[0]).toContain("read-only");
    it.model.script = ["Yes (/a.md)."];
    expect(await it.call("memory_query", { question: "apple" })).toEndWith("[layer: hot]");
    expect(snapshot(it.bundle)).toEqual(before);
  });

  test("the prompt stays within its size over long notes full of escapes", async () => {
    const files = Array.from({ length: 100 }, (_, i) => [
      `f${i}/n.md`,
      note(`common ${'@"\\ '.repeat(3000)}`, `title: ${"@".repeat(300)}x`),
    ]);
    await using it = await start(Object.fromEntries(files), ["Nothing."]);
    await it.call("memory_query", { question: "common" });
    await it.call("memory_add", { content: "common" });
    await it.call("memory_maintain");
    expect(it.model.requests.length).toBeGreaterThanOrEqual(3);
    for (const { prompt } of it.model.requests) expect(prompt.length).toBeLessThan(24_000);
  });

  test("a slow model holds up no call, and the same call again gets the outcome of the same worker", async () => {
    const [filing, answering] = [Promise.withResolvers(), Promise.withResolvers()];
    const slow = ({ prompt, step }) =>
      prompt.startsWith("# File")
        ? filing.promise.then(() => (step ? "Stored." : { calls: [write("/b.md", "berry")] }))
        : answering.promise.then(() => "An apple (/a.md).");
    await using it = await start({ "a.md": note("apple") }, slow, { LIBRARIAN_WAIT: "200ms", QUERY_CACHE: "false" });
    for (const _ of [1, 2]) {
      expect(await it.call("memory_add", { content: "berry" })).toContain("A worker is filing it");
      expect(await it.call("memory_query", { question: "apple" })).toMatch(
        /^1\. \/a\.md.*ask the same question again/s,
      );
    }
    filing.resolve();
    await eventually(async () => (await it.call("memory_add", { content: "berry" })).includes("created /b.md"));
    answering.resolve();
    await eventually(async () => (await it.call("memory_query", { question: "apple" })).startsWith("An apple"));
    expect(it.turns()).toBe(2);
  });

  test("an answer that nobody collected is not given once the bundle has changed", async () => {
    await using it = await start({ "a.md": note("apple") }, ["Old (/a.md)."], { LIBRARIAN_WAIT: "1ms" });
    await it.call("memory_query", { question: "apple" });
    await eventually(() => listTraces(it.bundle).length === 1 && processesOf(it.env).length === 1);
    it.model.script = ["New (/a.md)."];
    await offline(it.bundle, "add", "More on apples");
    const answer = await eventually(async () =>
      /^(Old|New)/.exec(await it.call("memory_query", { question: "apple" })),
    );
    expect(answer[0]).toBe("New");
  });

  test("a cancelled question ends its worker", async () => {
    await using it = await start({}, () => new Promise(() => {}));
    const cancel = new AbortController();
    const asking = it.call("memory_query", { question: "q" }, { signal: cancel.signal }).catch(() => "cancelled");
    await eventually(() => it.model.requests.length === 1);
    cancel.abort();
    expect(await asking).toBe("cancelled");
    await eventually(() => processesOf(it.env).every(({ run }) => !run));
  });

  test("a spare worker waits after a call, serves the next one only, and ends with the server", async () => {
    await using it = await start({ "a.md": note("apple") }, ["Yes (/a.md)."], { LIBRARIAN_SPARE_WORKER: "5m" });
    const runs = () => [...new Set(processesOf(it.env).flatMap(({ run }) => run ?? []))];
    const servedBy = [];
    it.model.script = () => {
      servedBy.push(...runs());
      return "Yes (/a.md).";
    };
    await it.call("memory_query", { question: "one" });
    const spare = await eventually(() => runs().find((run) => run !== servedBy[0]));
    await it.call("memory_query", { question: "two" });
    expect(servedBy).toEqual([servedBy[0], spare]);
    await eventually(() => runs().length === 1 && runs()[0] !== spare);
    await it.client.close();
    await eventually(() => processesOf(it.env).length === 0);
    expect(readdirSync(it.env.TMPDIR).filter((name) => name.startsWith("librarian"))).toEqual([]);
  });
});

describe.if(omp.available())("filing", () => {
  test("a turn that wrote nothing removes the note only by naming a concept that holds the fact", async () => {
    await using it = await start({ "a.md": note("The broker listens on port 8883.") }, ["Done!"]);
    expect(await it.call("memory_add", { content: "The broker port is 8883" })).toContain("No concept was written");
    it.model.script = [{ calls: [write("/b.md", "Bananas grow yellow.")] }, "Stored."];
    expect(await it.call("memory_add", { content: "The broker port is 8883" })).toContain('Missing from /b.md: "8883"');
    it.model.script = ["Already known: /a.md"];
    expect(await it.call("memory_update", { instruction: "The broker listens on port 9000." })).toContain(
      'Missing from /a.md: "9000"',
    );
    expect(it.inbox()).toHaveLength(2);
    expect(await it.call("memory_add", { content: "The broker port is 8883" })).toStartWith("Already known: /a.md");
    expect(it.inbox()).toEqual([expect.stringContaining("update")]);
  });

  test("the worker gets the project but no secret, and the fact keeps its source", async () => {
    const token = "q7Zx".repeat(8);
    await using it = await start({}, [{ calls: [write("/ci.md", "CI needs a key")] }, "Stored."]);
    const file = `${it.cwd}/ci.yml`;
    writeFileSync(file, "a");
    await it.call("memory_add", {
      content: `CI needs API_KEY=${token}`,
      project: "shop",
      sources: [file],
      suggested_path: "/ci.md",
    });
    expect(noteIn(it.model.requests[0].prompt)).toMatchObject({
      project: "shop",
      suggested_path: "/ci.md",
      text: "CI needs API_KEY=[REDACTED]",
    });
    it.model.script = ["A key (/ci.md)."];
    expect(await it.call("memory_query", { question: `Is API_KEY=${token} for CI?` })).not.toContain("stale");
    expect(JSON.stringify(it.model.requests.map(({ body }) => body)) + everyByte(it.bundle)).not.toContain(token);
    writeFileSync(file, "b");
    expect(await it.call("memory_query", { question: `Is API_KEY=${token} for CI?` })).toMatch(
      /ci\.yml has changed\)\n\[layer: cache\]/,
    );
    await librarian(["forget", "/ci.md"], { env: it.env });
    expect(everyByte(it.bundle)).not.toMatch(/CI needs|ci-needs|A key/);
  });

  test("two workers on one concept merge where they can; else the later runs again; else its note stays", async () => {
    const edits = { first: ["one", "1"], third: ["three", "3"], clash: ["two", "2"], rival: ["two", "II"] };
    let [arrived, meet] = [0, Promise.withResolvers()];
    const script = async ({ prompt, step, results }) => {
      const [old, replacement] = edits[noteIn(prompt).project];
      if (step === 0) return { calls: [replace("/a.md", old, replacement)] };
      if (results[0].startsWith("Error") && step === 1)
        return { calls: [replace("/a.md", "\n\n3", `${replacement}\n\n3`)] };
      // Neither commits until both have edited.
      if (++arrived === 2) meet.resolve();
      await meet.promise;
      return "Changed.";
    };
    await using it = await start({ "a.md": note("one\n\ntwo\n\nthree") }, script);
    const both = (...instructions) =>
      Promise.all(
        // Notes of one project would share a worker.
        instructions.map((name) => it.call("memory_update", { instruction: `${name} in /a.md`, project: name })),
      );
    await both("first", "third");
    expect([it.text("/a.md").split("---\n\n")[1], it.turns()]).toEqual(["1\n\ntwo\n\n3\n", 2]);
    [arrived, meet] = [0, Promise.withResolvers()];
    await both("clash", "rival");
    expect(it.text("/a.md")).toMatch(/1\n\n(2II|II2)\n\n3/);
    expect([it.turns(), it.inbox()]).toEqual([5, []]);

    it.model.script = ({ step }) => {
      if (step === 0) return { calls: [replace("/a.md", "\n3", "\n3 by the worker")] };
      writeFileSync(`${it.bundle}/a.md`, `${it.text("/a.md").trimEnd()} by hand\n`);
      return "Changed.";
    };
    expect(await it.call("memory_update", { instruction: "unlucky in /a.md" })).toContain(
      "/a.md changed while the worker was editing",
    );
    expect([it.text("/a.md").endsWith("3 by hand by hand\n"), it.inbox().length]).toEqual([true, 1]);
  });

  test("two processes file one note once, and abandoned notes go with it", async () => {
    const notesIn = (prompt) => prompt.match(/^\{"path":"\/inbox\/.*/gm).map((line) => JSON.parse(line).text);
    const file = ({ prompt, step }) =>
      step ? "Stored." : { calls: notesIn(prompt).map((text) => write(`/${text}.md`, text)) };
    await using it = await start({}, file);
    for (const word of ["apple", "berry", "cherry"]) await offline(it.bundle, "add", word);
    const [mine, theirs] = await Promise.all([
      it.call("memory_add", { content: "new" }),
      librarian(["add", "new"], { env: it.env }),
    ]);
    for (const reply of [mine, theirs.stdout]) expect(reply).toMatch(/created \/new\.md/);
    await eventually(() => it.inbox().length === 0 && processesOf(it.env).length === 1);
    const filed = it.model.requests.filter(({ step }) => step === 0).flatMap(({ prompt }) => notesIn(prompt));
    expect(filed.toSorted()).toEqual(["apple", "berry", "cherry", "new"]);
  });

  test("wait: false replies before any model request, and the note is filed afterwards", async () => {
    const { promise: released, resolve } = Promise.withResolvers();
    await using it = await start({}, ({ step }) =>
      released.then(() => (step ? "Stored." : { calls: [write("/a.md", "apple")] })),
    );
    expect(await it.call("memory_add", { content: "apple", wait: false })).toContain("A worker is filing it");
    expect(it.inbox()).toHaveLength(1);
    resolve();
    await eventually(() => it.inbox().length === 0);
    expect(it.text("/a.md")).toContain("apple");
  });
});

describe.if(omp.available())("maintain", () => {
  test("starts no worker for what needs none, and keeps a note that the worker deleted without filing", async () => {
    await using it = await start({ "a.md": note("[b](/b.md)", "description: a: b"), "b.md": note("berry") }, [
      "Nothing.",
    ]);
    expect(await it.call("memory_maintain")).toMatch(/Repaired .*healthy/s);
    expect(it.model.requests).toEqual([]);

    for (const content of ["Kiwis are green", "Lemons are sour"]) await offline(it.bundle, "add", content);
    writeFileSync(`${it.bundle}/lone.md`, note("alone [x](/none.md)"));
    await eventually(async () => JSON.parse(await it.call("memory_status")).graph.orphans === 1);
    const deletions = it.inbox().map((path) => ({ name: "delete_concept", args: { path, log_summary: "Filed" } }));
    const calls = [
      write("/kiwi.md", "Kiwis, green. [a](/a.md)"),
      replace("/lone.md", "/none.md", "/a.md"),
      ...deletions,
    ];
    it.model.script = [{ calls }, "Tidied."];
    expect(await it.call("memory_maintain")).toMatch(/Tidied.*Left: 1 inbox note\./s);
    expect(it.model.requests[0].prompt).toMatch(/Kiwis are green.*"in":"\/lone\.md","to":"\/none\.md".*"\/lone\.md"/s);
    expect(it.inbox()).toEqual([expect.stringContaining("lemons")]);
  });
});
