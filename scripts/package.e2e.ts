import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { version } from "../package.json";
import { run } from "../test/support/command.ts";
import { scratch, writeFiles } from "../test/support/scratch.ts";
import { newUser, scratchRepository } from "./repository.fixture.ts";

const PACKAGES = {
  async "a tarball"(source, env) {
    const folder = scratch();
    expect(await run(["bun", "pm", "pack", "--destination", folder], { env, cwd: source })).toMatchObject({ code: 0 });
    return join(folder, `librarian-${version}.tgz`);
  },
  "a Git URL": (source) => `git+file://${source}`,
};

test.each(Object.keys(PACKAGES))(
  "installed from %s, Librarian sets up, remembers, answers and serves its pages",
  async (kind) => {
    const [source, env] = [scratchRepository(), newUser()];
    const spec = await PACKAGES[kind](source, env);
    expect(await run(["bun", "add", "--global", spec], { env })).toMatchObject({ code: 0 });
    rmSync(source, { recursive: true });

    const traps = { ".env": "LIBRARIAN_WAIT=never\n", "bunfig.toml": 'preload = ["./absent.ts"]\n' };
    const cwd = scratch(traps);
    const librarian = (...args) => run(["librarian", ...args], { env, cwd });
    expect(await librarian("--version")).toMatchObject({ code: 0, stdout: `${version}\n` });
    expect(await librarian("setup", "--yes", "--client", "cursor")).toMatchObject({ code: 0 });
    expect(await librarian("add", "We deploy on Tuesdays.")).toMatchObject({ code: 0 });
    const { checks } = JSON.parse((await librarian("doctor", "--json")).stdout);
    expect(checks.filter((check) => check.status !== "ok")).toMatchObject([{ name: "Harness", status: "warn" }]);

    writeFiles(env.HOME, { ".librarian/catalog/capabilities/local/charts/SKILL.md": "Draw charts." });
    const project = scratch();
    expect(await librarian("snapshot", project)).toMatchObject({ code: 0 });
    expect(readFileSync(join(project, "worker/librarian.js"), "utf8")).toContain("createWorker");

    // As a desktop client would: the registered entry, and no Bun on the PATH.
    const entry = JSON.parse(readFileSync(join(env.HOME, ".cursor/mcp.json"), "utf8")).mcpServers.librarian;
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ ...entry, env: { HOME: env.HOME, PATH: "", ...entry.env }, cwd }));
    const { content } = await client.callTool({ name: "memory_query", arguments: { question: "When do we deploy?" } });
    await client.close();
    expect(content[0].text).toContain("We deploy on Tuesdays.");

    const web = Bun.spawn(["librarian", "web"], { env: { ...env, PORT: "0" }, cwd });
    try {
      const { value } = await web.stdout.getReader().read();
      const [url] = /http:\/\/[\w.:]+/.exec(Buffer.from(value).toString());
      const [script] = /\/assets\/app-\w+\.js/.exec(await (await fetch(url)).text());
      expect((await fetch(url + script)).headers.get("content-type")).toContain("javascript");
    } finally {
      web.kill();
      await web.exited;
    }
    expect(readdirSync(cwd).sort()).toEqual(Object.keys(traps));
  },
);
