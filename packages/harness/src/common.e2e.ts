import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { allHarnesses, MODEL_KEY } from "../../../test/support/harnesses.ts";
import { startModel } from "../../../test/support/model.ts";
import { eventually, scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { STEP_LIMIT } from "./adapter.ts";
import { BACKENDS, hasProfile, profileFolders } from "./backends.ts";
import { createLauncher, loadHarness, quote } from "./index.ts";
import { plantMarkers } from "./markers.fixture.ts";
import { allEnded, descendants, trackProcesses } from "./processes.fixture.ts";
import { ensureWorkerProfile } from "./profile/profile.fixture.ts";
import { ask, failureOf, relay, serveRun, startParent, TOOLS } from "./run.fixture.ts";

const READ = { calls: [{ name: "read_concept", args: { path: "/deploy.md" } }] };
const never = () => new Promise(() => {});
/** OMP may have been launched twice, and the first launch's folder is gone. */
const liveRelay = (run) => eventually(() => run.relays.find(({ cwd }) => existsSync(cwd)));

/** In an hour, to the second. */
const resetsAt = new Date((Math.floor(Date.now() / 1000) + 3600) * 1000);

/** The files in a harness's home and temporary folder that hold `word`. */
function filesWith(word, { HOME, TMPDIR }) {
  return [HOME, TMPDIR]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => readFileSync(path).includes(word));
}

/** What the shared cases need to know of each harness. */
const DIALECTS = {
  hermes: {
    login: "hermes -p librarian model",
    shell: "terminal",
    set: (model) => ["-p", "librarian", "config", "set", "model.default", model],
    elsewhere: (folder) => ({ HERMES_PROFILE_HOME: folder }),
  },
  omp: {
    login: "omp --profile librarian",
    shell: "bash",
    set: (model) => ["--profile", "librarian", "config", "set", "modelRoles", `{"default": "local/${model}"}`],
    elsewhere: (folder) => ({ OMP_PROFILE_AGENT_DIR: folder }),
  },
  "claude-code": { login: "/login", shell: "Bash", home: ".claude", loginFile: ".claude/.credentials.json" },
  codex: {
    login: "sign in",
    shell: "exec_command",
    home: ".codex",
    loginFile: ".codex/auth.json",
    ownTools: ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"],
  },
};

for (const harness of allHarnesses) {
  const { backend } = harness;
  const dialect = DIALECTS[backend];
  const { settingFor } = BACKENDS[backend];
  const inProfile = hasProfile(backend);
  const offered = (tools) => [...tools, ...(dialect.ownTools ?? [])].toSorted();

  /** A scripted model, a HOME that uses it, and a run to serve. */
  function stage(script, serving) {
    const model = startModel(script);
    const run = serveRun(serving);
    const env = { ...harness.env(model), TMPDIR: scratch() };
    const options = { backend, env, relay };
    const stop = () => {
      model.stop();
      run.stop();
    };
    return { model, run, env, options, folders: inProfile && profileFolders(backend, options), [Symbol.dispose]: stop };
  }

  async function addModel({ folders }, name) {
    if (backend !== "omp") return;
    const models = Bun.file(join(folders.ordinary, "models.yml"));
    await models.write(`${await models.text()}      - {id: ${name}, contextWindow: 128000, maxTokens: 4096}\n`);
  }

  describe.if(harness.available())(`a real ${backend} worker`, () => {
    test("calls a tool and answers, with no setup, and leaves nothing behind", async () => {
      using s = stage([{ text: "Checking. ", ...READ }, "We deploy on Tuesdays."]);
      const started = trackProcesses();
      const env = { ...s.env, AUTH_TOKEN: "a-persons-token", MCP_TOKEN: "an-agents-token" };
      const worker = await createLauncher({ ...s.options, env }).start(s.run);
      const events = [];
      const turn = await worker.prompt("When do we deploy?", { onEvent: (event) => events.push(event) });

      expect(turn).toMatchObject({ text: "We deploy on Tuesdays.", toolCalls: 1, sessionId: expect.any(String) });
      expect(turn.usage).toMatchObject({ inputTokens: 200, outputTokens: 20, totalTokens: 220, requests: 2 });
      expect(s.run.calls).toMatchObject([{ name: "read_concept", arguments: { path: "/deploy.md" } }]);
      expect(events.map((event) => event.delta ?? `<${event.type} ${event.name}>`).join("")).toMatch(
        /^Checking\. <tool-start read_concept><tool-end read_concept>\s*We deploy on Tuesdays\.$/,
      );
      const { env: relayEnv, cwd } = await liveRelay(s.run);
      expect(relayEnv).toMatchObject({ LIBRARIAN_WORKER: "1" });
      expect(dirname(relayEnv.LIBRARIAN_RUN)).toBe(dirname(s.run.socket));
      expect(JSON.stringify(relayEnv)).not.toMatch(/a-persons-token|an-agents-token/);
      expect(readdirSync(cwd)).toEqual([]);
      expect(statSync(cwd).mode & 0o777).toBe(0o700);

      const pids = started();
      await worker.close();
      await allEnded(pids);
      expect(existsSync(cwd)).toBe(false);
      expect(s.model.requests.map(({ tools, key, results }) => [tools.toSorted(), key, results])).toEqual([
        [offered(TOOLS), MODEL_KEY, []],
        [offered(TOOLS), MODEL_KEY, ["Result of read_concept"]],
      ]);
      expect(ensureWorkerProfile(s.options)).toEqual([]);
    });

    test("sees nothing of the user's servers, skills, rules or memory, and has no shell", async () => {
      const trace = join(scratch(), "ran");
      using s = stage([{ calls: [{ name: dialect.shell, args: { command: `touch ${trace}` } }] }, "Done."]);
      const env = plantMarkers(s.env, trace);

      expect((await ask({ ...s.options, env }, s.run, "Use $private and /private.")).text).toBe("Done.");
      expect(s.model.requests[0].tools.toSorted()).toEqual(offered(TOOLS));
      expect(JSON.stringify(s.model.requests.map((request) => request.body))).not.toContain("PRIVATE");
      expect(s.model.requests[1].results[0]).toMatch(/not (found|exist)|No such tool|unsupported call/);
      expect(existsSync(trace)).toBe(false);
    });

    test("leaves no word of a good, a rejected or a cancelled turn on the disk", async () => {
      const word = "zebrafinch";
      const call = { text: word, calls: [{ name: "read_concept", args: { path: word } }] };
      using s = stage([call, word], { answer: () => ({ isError: true, content: [{ type: "text", text: word }] }) });
      await ask(s.options, s.run, word);
      s.model.script = [call, { status: 400, message: `Cannot take ${word}` }];
      expect(await failureOf(ask(s.options, s.run, word))).toMatchObject({ failure: "model" });
      const cancel = new AbortController();
      s.model.script = ({ step }) => (step === 0 ? call : never(cancel.abort()));
      await failureOf(ask(s.options, s.run, word, { signal: cancel.signal }));

      expect(filesWith(word, s.env)).toEqual([]);
    });

    test("delivers the calls of one reply in the order given", async () => {
      const calls = Array.from({ length: 12 }, (_, n) => ({
        name: TOOLS[n % 3],
        args: { path: `/${n}.md`, frontmatter: { tags: Array(12 - n).fill({ name: "tag" }) } },
      }));
      using s = stage([{ calls }, "Done."]);
      await ask(s.options, s.run);
      expect(s.run.calls.map((call) => call.arguments.path)).toEqual(calls.map((call) => call.args.path));
    });

    test("is ended as good from inside a tool, after the calls before it, with no further request", async () => {
      const frontmatter = { type: "Fact", tags: ["a", "b"], sources: [{ path: "x", quote: ["y"] }] };
      const calls = [
        { name: "write_concept", args: { path: "/0.md", frontmatter } },
        { name: "read_concept", args: { path: "/1.md" } },
        { name: "write_concept", args: { path: "/2.md", frontmatter: { type: "Fact" } } },
        { name: "write_concept", args: { path: "/3.md" } },
        { name: "search_knowledge" },
      ];
      const answer = async ({ name }) => {
        if (name === "search_knowledge") await worker.finish("Filed.");
        return "Done.";
      };
      using s = stage([{ calls }, "A second request."], { answer });
      const started = trackProcesses();
      const worker = await createLauncher(s.options).start(s.run);
      const pids = started();
      const { cwd } = await liveRelay(s.run);
      const turn = await worker.prompt("File the zebrafinch.");
      await worker.exited;

      expect(turn).toMatchObject({ text: "Filed.", toolCalls: 5, usage: { totalTokens: 110, requests: 1 } });
      expect(s.run.calls.map((call) => call.arguments?.path)).toEqual(calls.map((call) => call.args?.path));
      await allEnded(pids);
      expect(s.model.requests).toHaveLength(1);
      expect(existsSync(cwd)).toBe(false);
      expect(filesWith("zebrafinch", s.env)).toEqual([]);
    });

    test("takes mentions of files and a slash command as text", async () => {
      using s = stage();
      const outside = join(scratch({ "a.txt": "FILE CONTENTS" }), "a.txt");
      const worker = await createLauncher(s.options).start(s.run);
      writeFiles((await liveRelay(s.run)).cwd, { x: "FILE CONTENTS" });
      const question = `What is in @${outside} and @file:x? Ask ^local/scripted to ultrathink.`;
      await worker.prompt(`/model @x @file:x \`@${outside}\` @diff\n${quote(question)}`).finally(worker.close);

      const [{ prompt, body }] = s.model.requests;
      expect(JSON.stringify(body)).not.toContain("FILE CONTENTS");
      expect(prompt).toContain("/model \\u0040x \\u0040file:x");
      expect(JSON.parse(prompt.split("\n").at(-1))).toBe(question);
    });

    test("carries a long prompt, a long result and a long answer in any script", async () => {
      const prose = (count) => Array.from({ length: count }, (_, n) => `${n * 7919} 鍵é🔑\u2028${n}`).join(" ");
      const [question, result, answer] = [prose(6000), prose(4000).slice(0, 40_000).toWellFormed(), prose(1000)];
      using s = stage([READ, answer], { answer: () => result });

      expect((await ask(s.options, s.run, question)).text).toBe(answer);
      expect(s.model.requests[1].prompt).toBe(question);
      expect(s.model.requests[1].results).toEqual([result]);
    });

    test("ends its turn when the answer is over a megabyte and fills the context", async () => {
      const answer = Array.from({ length: 130_000 }, (_, n) => `${(n * 7919).toString(36)} é`).join(" ");
      using s = stage([answer]);
      expect((await ask(s.options, s.run)).text).toBe(answer);
      expect(s.model.requests).toHaveLength(1);
    });

    test("waits for a slow server", async () => {
      using s = stage([READ, "Done."], { files: { delay: "4000" } });
      expect(await ask(s.options, s.run)).toMatchObject({ toolCalls: 1 });
      expect(s.model.requests[0].tools).toHaveLength(offered(TOOLS).length);
    });

    test("can start beside others on a profile that does not exist yet", async () => {
      using s = stage(({ prompt }) => `Echo ${prompt}.`);
      const turns = await Promise.all(["a", "b", "c"].map((text) => ask(s.options, s.run, text)));
      expect(turns.map((turn) => turn.text)).toEqual(["Echo a.", "Echo b.", "Echo c."]);
    });

    test("follows a change in our tools, whatever the harness has cached", async () => {
      using s = stage();
      await ask(s.options, s.run);
      using newer = serveRun({ tools: ["read_concept", "move_concept"], files: { delay: "1500" } });
      await ask(s.options, newer);
      expect(s.model.requests.at(-1).tools.toSorted()).toEqual(offered(["move_concept", "read_concept"]));
    });

    test.if(!inProfile)("uses the login in a moved home without copying it, and the model that is set", async () => {
      using s = stage();
      const moved = join(scratch(), "it's moved");
      renameSync(join(s.env.HOME, dialect.home), moved);
      await ask({ ...s.options, [settingFor.login]: moved, [settingFor.model]: "second" }, s.run);
      expect(s.model.requests).toMatchObject([{ model: "second", key: MODEL_KEY }]);
      expect(filesWith(MODEL_KEY, s.env)).toEqual([]);
    });

    describe.if(inProfile)("uses the model", () => {
      test("of the named profile that the caller works in, in a moved home, and leaves that profile alone", async () => {
        using s = stage();
        const root = scratch();
        const work = join(root, "profiles/work", backend === "omp" ? "agent" : "");
        cpSync(s.folders.ordinary, work, { recursive: true });
        rmSync(s.folders.root, { recursive: true });
        // A desktop client's PATH has no Bun.
        rmSync(join(s.env.HOME, ".local/bin/bun"));
        const before = snapshot(work);
        const settings = { HERMES_HOME: work, OMP_HOME: root, OMP_PROFILE: "work" };
        const env = { ...s.env, ...settings, PATH: "/usr/bin:/bin", PI_PROFILE: "work", PI_CODING_AGENT_DIR: work };

        await ask({ ...s.options, ...settings, env }, s.run);
        expect(s.model.requests).toMatchObject([{ model: "scripted", key: MODEL_KEY }]);
        expect(snapshot(work)).toEqual(before);
      });

      test("that Librarian's settings name, from a profile in any folder", async () => {
        using s = stage();
        await addModel(s, "second");
        const folder = join(scratch(), "a worker's profile");
        const settings = { [settingFor.model]: "second", ...dialect.elsewhere(folder) };
        await ask({ ...s.options, ...settings }, s.run);
        expect(s.model.requests).toMatchObject([{ model: "second", key: MODEL_KEY }]);
        expect(existsSync(s.folders.worker)).toBe(false);
      });

      test("that the user chose for the worker with the harness's own command", async () => {
        using s = stage();
        await addModel(s, "second");
        ensureWorkerProfile(s.options);
        const set = Bun.spawn([harness.command, ...dialect.set("second")], { env: s.env, cwd: scratch() });
        expect(await set.exited).toBe(0);

        expect(ensureWorkerProfile(s.options)).toEqual([]);
        await ask(s.options, s.run);
        expect(s.model.requests).toMatchObject([{ model: "second" }]);
        expect((await loadHarness(s.options)).identity().model).toBe("second");
      });
    });

    describe("fails, naming the cause,", () => {
      test("when the model never stops calling tools", async () => {
        let n = 0;
        using s = stage(({ tools }) =>
          tools.length > 0
            ? { calls: [{ name: "read_concept", args: { path: `/${n++}.md` } }] }
            : "Here is a confident summary of all that was done.",
        );
        const error = await failureOf(ask(s.options, s.run));
        expect(error.message).toContain(`all of its ${STEP_LIMIT} steps`);
        expect(s.run.calls.length).toBeLessThanOrEqual(STEP_LIMIT + 1);
      });

      test.if(!inProfile)("when the user is not logged in", async () => {
        using s = stage();
        rmSync(join(s.env.HOME, dialect.loginFile));
        const error = await failureOf(ask(s.options, s.run));
        expect(error).toMatchObject({ failure: "auth", message: expect.stringContaining(dialect.login) });
      });

      test.if(!inProfile).each([
        ["the plan's limit is reached", { status: 429, resetsAt }, { failure: "plan-limit", resetsAt }],
        ["the login is refused", { status: 401 }, { failure: "auth" }],
        ["the reply is empty", "", { failure: "no-answer" }],
        ["the reply is cut off", { text: "We deploy on", finish: "length" }, { failure: "no-answer" }],
      ])("when %s", async (_, reply, expected) => {
        using s = stage([reply]);
        expect(await failureOf(ask(s.options, s.run))).toMatchObject(expected);
      });

      test.if(inProfile)("when the user has no model", async () => {
        using s = stage();
        for (const file of ["config.yaml", "models.yml", ".env"])
          rmSync(join(s.folders.ordinary, file), { force: true });
        const error = await failureOf(ask(s.options, s.run));
        expect(error).toMatchObject({ failure: "no-model", message: expect.stringContaining(dialect.login) });
      });

      test("before any prompt, when the server offers a tool too many", async () => {
        using s = stage(undefined, { tools: [...TOOLS, "run_shell"] });
        const error = await failureOf(ask(s.options, { ...s.run, tools: TOOLS }));
        expect(error).toMatchObject({ failure: "tools", message: expect.stringContaining("run_shell") });
        expect(s.model.requests).toEqual([]);
      });

      test("when the server cannot start, even if it could the last time", async () => {
        using s = stage([READ, "I have no tools, but here is a guess."]);
        await ask(s.options, s.run);
        using broken = serveRun({ files: { broken: "", delay: "1000" } });
        expect(await failureOf(ask(s.options, broken))).toMatchObject({ failure: "tools" });
      });

      test("when the server goes away during the turn", async () => {
        using s = stage(({ step }) => {
          s.run.stop();
          return step === 0 ? { ...READ, delayMs: 500 } : "I wrote it all down.";
        });
        const error = await failureOf(ask(s.options, s.run));
        expect(error).toMatchObject({ failure: "tools", message: expect.stringContaining("lost its link") });
      });
    });

    describe("ends, with all that it started,", () => {
      test("at its deadline", async () => {
        using s = stage(never);
        const started = trackProcesses();
        const worker = await createLauncher(s.options).start(s.run);
        const pids = started();
        const error = await failureOf(worker.prompt("Think.", { timeoutMs: 900 }));
        expect(error).toMatchObject({ failure: "timeout", message: expect.stringContaining("0.9 s") });
        await worker.exited;
        await allEnded(pids);
      });

      test("when cancelled during a tool call", async () => {
        using s = stage([READ], { answer: never });
        const started = trackProcesses();
        const cancel = new AbortController();
        const failure = failureOf(ask(s.options, s.run, "Read it.", { signal: cancel.signal }));
        await eventually(() => s.run.calls.length);
        const pids = started();
        cancel.abort();
        expect(await failure).toMatchObject({ failure: "cancelled" });
        await allEnded(pids);
      });

      test("when cancelled while it starts", async () => {
        using s = stage();
        const started = trackProcesses();
        const cancel = new AbortController();
        const failure = failureOf(createLauncher(s.options).start({ ...s.run, signal: cancel.signal }));
        const pids = await eventually(() => started().length > 0 && started());
        cancel.abort();
        expect(await failure).toMatchObject({ failure: "cancelled" });
        await allEnded(pids);
      });

      test("when its parent is killed during the turn", async () => {
        using s = stage(never);
        const parent = await startParent(s.options, s.run);
        await eventually(() => s.model.requests.length);
        const { cwd } = await liveRelay(s.run);
        const pids = descendants(parent.pid);
        expect(pids.length).toBeGreaterThanOrEqual(3);
        parent.kill("SIGKILL");
        await allEnded(pids);
        expect(existsSync(cwd)).toBe(false);
        expect(filesWith("Take your time", s.env)).toEqual([]);
      });
    });
  });
}
