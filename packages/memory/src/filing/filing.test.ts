import { describe, expect, test } from "bun:test";
import { PlanLimitError } from "@librarian/harness";
import { scratch } from "../../../../test/support/scratch.ts";
import { finish, replace, write } from "../../../../test/support/workers.ts";
import { readBudget, spendBackgroundTurn } from "../budget.ts";
import { concept, HEALTHY, openDreams } from "../dreams/dreams.fixture.ts";
import { add, listTraces, maintain, query, search, status, update } from "../index.ts";

const append = (path, text) => ({ name: "patch_concept", args: { path, append: text, log_summary: "Added" } });
const remove = (path) => ({ name: "delete_concept", args: { path, log_summary: "Filed" } });
const inbox = async ({ kb }) => (await kb.inventory()).inbox;
/** Leaves a note in the inbox, and returns its path. */
const leave = async ({ memory }, content, project) =>
  (await add({ ...memory, harness: undefined }, { content, project })).note;

function file(it, addition, ...calls) {
  it.worker.script = () => calls;
  return add(it.memory, typeof addition === "string" ? { content: addition } : addition);
}

describe("one request", () => {
  test("the likeliest concept is in the prompt whole, and may be rewritten with no read", async () => {
    await using it = openDreams(HEALTHY);
    const reply = await file(it, "The queue is Kafka now.", write("/queue.md", "Kafka."), finish("Replaced."));
    expect(it.worker.prompts[0]).toContain(JSON.stringify(HEALTHY["queue.md"]));
    expect(reply.text).toMatch(/^Replaced\.\nChange \w+: updated \/queue\.md\.$/);
  });

  test("a concept too long for the prompt is not counted as read", async () => {
    await using it = openDreams({ "queue.md": concept("Queue", "The queue is long.\n\n".repeat(900)) });
    await file(it, "The queue is Kafka now.", write("/queue.md", "Kafka."));
    expect(it.worker.prompts[0]).toContain("The queue is long.");
    expect(it.worker.results[0]).toContain("you have not read it");
  });

  test("a failed write refuses the finish that follows it, and the turn goes on", async () => {
    await using it = openDreams(HEALTHY);
    const calls = [append("/queue.md", "It has 3 nodes."), replace("/cache.md", "absent", "x"), finish("Early.")];
    const reply = await file(it, "The queue has 3 nodes.", ...calls, finish("Late."));
    expect(it.worker.results[2]).toStartWith("Error: Not finished: patch_concept /cache.md failed");
    expect(reply.text).toStartWith("Late.");
  });

  test("notes that wait together share a turn, and another project's does not", async () => {
    await using it = openDreams(HEALTHY);
    const [kiwi, lemon] = [await leave(it, "Kiwis cost 2."), await leave(it, "Lemons cost 3.")];
    await leave(it, "Quokkas cost 9.", "zoo");
    const filed = { [kiwi]: ["/kiwi.md"], [lemon]: ["/lemon.md"] };
    const calls = [write("/kiwi.md", "Price: 2"), write("/lemon.md", "Price: 3"), finish("Both.", filed)];
    expect((await file(it, "Kiwis cost 2.", ...calls)).state).toBe("filed");
    expect(it.worker.prompts[0]).not.toContain("Quokkas");
    expect(await inbox(it)).toEqual([expect.stringContaining("quokkas")]);
  });

  test("notes that arrive while a worker starts share its turn", async () => {
    await using it = openDreams(HEALTHY);
    const { start } = it.memory.harness;
    const ready = Promise.withResolvers();
    it.memory.harness.start = (options) => ready.promise.then(() => start(options));
    it.worker.script = () => [write("/fruit.md", "Kiwis cost 2. Lemons cost 3. Figs cost 4.")];
    for (const content of ["Kiwis cost 2.", "Lemons cost 3.", "Figs cost 4."])
      await add(it.memory, { content, wait: false });
    ready.resolve();
    await it.memory.jobs.idle();
    expect([it.worker.prompts.length, await inbox(it), readBudget(it.memory).used]).toEqual([1, [], 1]);
  });

  test("a question that differs in case, or is asked on another day, is asked anew", async () => {
    await using it = openDreams(HEALTHY);
    const memory = { ...it.memory, cacheMs: 86_400_000 };
    const layerOf = async (question) => (await query(memory, { question })).layer;
    it.kb.now = () => new Date(2026, 0, 1, 23, 50);
    await layerOf("What does ship -r do?");
    expect([await layerOf("what does  ship -r do"), await layerOf("What does ship -R do?")]).toEqual(["cache", "deep"]);
    it.kb.now = () => new Date(2026, 0, 2, 0, 10);
    expect(await layerOf("What does ship -r do?")).toBe("deep");
  });
});

describe("the guard", () => {
  test.each([
    ["Der Dienst läuft auf Port 8080.", "The service listens on port 8080."],
    ["Wir liefern niemals am Wochenende aus.", "No weekend releases."],
    ["So we talked for ages, back and forth, and in the end, well, everybody felt that tabs are nicer.", "Use tabs."],
  ])("%p may be filed as %p", async (note, body) => {
    await using it = openDreams(HEALTHY);
    expect((await file(it, note, write("/new.md", body), finish("Stored."))).text).toStartWith("Stored.");
    expect([it.worker.results, await inbox(it)]).toEqual([["Wrote /new.md.", "Finished."], []]);
  });

  test("a known fact in other words is cleared, but not one with another figure", async () => {
    await using it = openDreams({ "a.md": concept("Broker", "The broker listens on 8883.") });
    const known = finish("Known.", { any: ["/a.md"] });
    expect((await file(it, "To reach the broker, connect to port 8883.", known)).state).toBe("filed");
    expect((await file(it, "The broker listens on 9000.", known, known)).text).toContain('Missing from /a.md: "9000"');
    expect(await inbox(it)).toEqual([expect.stringContaining("9000")]);
  });

  test("a reply that only mentions a concept clears no note", async () => {
    await using it = openDreams(HEALTHY);
    const giveUp = finish("I could not file it. The nearest is /queue.md.");
    expect((await file(it, "the queue is flaky", giveUp, giveUp)).state).toBe("inbox");
    expect(it.worker.results[0]).toContain("As it is, the note stays in the inbox.");
  });

  test("the worker is told what is missing, and what it still leaves out stays searchable", async () => {
    await using it = openDreams(HEALTHY);
    const note = "The port is 7410. Marta owns the pager. Logs are in /var/log/app. Backups run at 02:30.";
    const calls = [write("/ops.md", "Port 7410. Logs: /var/log/app."), finish("A"), append("/ops.md", "Marta: pager.")];
    const reply = await file(it, note, ...calls, finish("B"), finish("C"));
    expect(it.worker.results[1]).toContain('Missing from /ops.md: "Marta", "02:30".');
    expect(it.worker.results[1]).toContain("As it is, the note's own sentences will be quoted in /ops.md.");
    expect(reply.text).toContain("now quoted in /ops.md");
    expect(it.kb.read("/ops.md").body).toMatch(/Marta: pager\.\s+As noted on [\d-]+:\n\n> Backups run at 02:30\.\n$/);
    expect((await search(it.kb, { query: "backups" })).hits[0].path).toBe("/ops.md");
  });

  test("a deletion in the inbox is refused unless it will happen, so an unrelated edit loses no correction", async () => {
    await using it = openDreams(HEALTHY);
    const kiwi = await leave(it, "Kiwis cost 2.");
    const { note } = await update({ ...it.memory, harness: undefined }, { instruction: "we no longer deploy daily" });
    const claim = finish("Done.", { [note]: ["/kiwi.md"] });
    it.worker.script = () => [write("/kiwi.md", "Price: 2"), remove(kiwi), remove(note), claim, claim];
    expect((await maintain(it.memory)).text).toContain(`${note} stays in the inbox`);
    expect(it.worker.results.slice(1, 3)).toEqual([
      expect.stringContaining("is filed"),
      expect.stringMatching(/^Error/),
    ]);
    expect(await inbox(it)).toEqual([note]);
  });

  test("a dream's proposal groups each note with the concept that took it", async () => {
    await using it = openDreams(HEALTHY);
    const [kiwi, lemon] = [await leave(it, "Kiwis cost 2.", "shop"), await leave(it, "Lemons cost 3.")];
    const filed = { [kiwi]: ["/a.md"], [lemon]: ["/b.md"] };
    it.worker.script = () => [write("/a.md", "Price: 2"), write("/b.md", "Price: 3"), finish("Both.", filed)];
    const { edits } = (await it.dreams.dream("manual")).proposal;
    const groups = Object.fromEntries(edits.map(({ path, group }) => [path, group]));
    expect(groups).toEqual({ "/a.md": "/a.md", [kiwi]: "/a.md", "/b.md": "/b.md", [lemon]: "/b.md" });
  });
});

describe("projects", () => {
  test.each([{}, { project: "other" }])("a new concept gets the note's project, given %p", async (fields) => {
    await using it = openDreams(HEALTHY);
    await file(it, { content: "Kiwis cost 2.", project: "red/shop" }, write("/kiwi.md", "Kiwis cost 2.", fields));
    expect(it.kb.read("/kiwi.md").project).toBe("red/shop");
  });

  test("a project's note cannot be added to a global concept", async () => {
    await using it = openDreams(HEALTHY);
    const reply = await file(
      it,
      { content: "The queue has 3 nodes.", project: "shop" },
      append("/queue.md", "3 nodes."),
    );
    expect(it.worker.prompts[0]).toContain('"path":"/queue.md","read_only":true');
    expect(it.worker.prompts[0]).toContain("marked `read_only`");
    expect(it.worker.results[0]).toContain("/queue.md is global and the note is of project shop");
    expect([reply.state, it.kb.read("/queue.md").text]).toEqual(["inbox", HEALTHY["queue.md"]]);
  });

  test("a turn that merges two projects' notes is told so, and then dropped", async () => {
    await using it = openDreams(HEALTHY);
    const [kiwi, lemon] = [await leave(it, "Kiwis cost 2.", "red"), await leave(it, "Lemons cost 3.", "blue")];
    const claim = finish("Both.", { [kiwi]: ["/fruit.md"], [lemon]: ["/fruit.md"] });
    it.worker.script = () => [write("/fruit.md", "Kiwis cost 2. Lemons cost 3."), claim];
    expect((await maintain(it.memory)).error).toContain("may not go in /fruit.md");
    expect(it.worker.results[1]).toMatch(/may not go in \/fruit\.md.*all your edits will be dropped/);
    expect([it.kb.read("/fruit.md"), (await inbox(it)).length]).toEqual([null, 2]);
  });
});

describe("orphans", () => {
  const shownOrphans = (prompt) => prompt.split("## Orphans")[1].trim().split("\n").map(JSON.parse);

  test("each comes with its words and the concepts like it, and is linked with no read", async () => {
    await using it = openDreams({ ...HEALTHY, "nats.md": concept("Upgrades", "Drain NATS first.") });
    it.worker.script = () => [append("/nats.md", "It runs the [queue](/queue.md)."), finish("Linked.")];
    expect((await maintain(it.memory)).text).toContain("The bundle is healthy");
    expect(shownOrphans(it.worker.prompts[0])).toEqual([
      { path: "/nats.md", title: "Upgrades", text: "Drain NATS first.", near: [{ path: "/queue.md", title: "Queue" }] },
    ]);
  });

  test("no other project's concept is offered as a link", async () => {
    const kiwi = (project) => concept("Kiwis", "Kiwis ripen.", project && `project: ${project}\n`);
    await using it = openDreams({ "all.md": kiwi(""), "blue.md": kiwi("blue"), "red.md": kiwi("red") });
    await maintain(it.memory);
    const offered = shownOrphans(it.worker.prompts[0]).map(({ path, near }) => [path, near.map((one) => one.path)]);
    expect(Object.fromEntries(offered)).toEqual({ "/all.md": [], "/blue.md": ["/all.md"], "/red.md": ["/all.md"] });
  });

  test("the caller is sent back only until a worker has seen them all", async () => {
    const nine = Array.from({ length: 9 }, (_, n) => [`${n}.md`, concept(`Alone ${n}`)]);
    await using it = openDreams(Object.fromEntries(nine));
    expect((await maintain(it.memory)).text).toContain("Left: 9 orphans. Call memory_maintain again");
    expect((await maintain(it.memory)).text).toMatch(/Left: 9 orphans\..*no need to call again/);
  });
});

describe("the budget", () => {
  test("stops background filing and scheduled dreams for the day, but not what a caller waits for", async () => {
    await using it = openDreams({ ...HEALTHY, "alone.md": concept("Alone") });
    it.memory.backgroundTurns = 2;
    const turns = await Promise.allSettled([1, 2, 3].map(() => spendBackgroundTurn(it.memory)));
    expect(turns.filter(({ status }) => status === "fulfilled")).toHaveLength(2);
    expect((await add(it.memory, { content: "Kiwis cost 2.", wait: false })).text).toContain("today's 2 turns");
    expect((await it.dreams.dream("scheduled")).reason).toContain("today's 2 turns");
    expect(it.worker.prompts).toEqual([]);
    expect((await status(it.memory)).background).toMatchObject({ used: 2, limit: 2 });
    expect((await file(it, "Kiwis cost 2.", write("/kiwi.md", "Kiwis cost 2."))).state).toBe("filed");

    it.kb.now = () => new Date(Date.now() + 86_400_000);
    await it.dreams.dream("scheduled");
    expect(readBudget(it.memory)).toEqual({ used: 1, limit: 2 });
  });

  test("a plan's limit pauses background work in every process until it resets, and the note waits", async () => {
    const home = scratch();
    await using it = openDreams(HEALTHY, { home });
    const resetsAt = new Date(Date.now() + 7_200_000);
    it.worker.script = () => Promise.reject(new PlanLimitError(resetsAt, "Your plan has reached its limit."));
    expect((await add(it.memory, { content: "Kiwis cost 2." })).text).toMatch(/stays in the inbox.*reached its limit/);
    await using other = openDreams({}, { root: it.kb.root, home });
    expect((await other.dreams.dream("scheduled")).reason).toContain("when your plan's limit resets");
    other.kb.now = () => resetsAt;
    expect(readBudget(other.memory).paused).toBeUndefined();
  });
});

test.each([
  ["add", (it) => add(it.memory, { content: "Kiwis cost 2." })],
  ["maintain", (it) => leave(it, "Kiwis cost 2.").then(() => maintain(it.memory, {}))],
])("when the commit of a good %s turn fails, its trace says so", async (kind, call) => {
  await using it = openDreams(HEALTHY);
  it.worker.script = () => {
    it.kb.commit = () => Promise.reject(new Error("The disk is full."));
    return [write("/kiwi.md", "Kiwis cost 2."), finish("Filed.")];
  };
  await Promise.allSettled([call(it)]);
  expect(listTraces(it.kb.root)).toMatchObject([{ kind, error: "The disk is full." }]);
});
