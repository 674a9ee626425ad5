import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { connect, offlineEnv } from "../../../test/support/librarian.ts";
import { needs } from "../../../test/support/needs.ts";
import { minimalEnv, repoRoot, scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";

const installed = join(repoRoot, ".tools/mcp-servers");
const program = (name, release = "current") =>
  join(installed, release, "node_modules/@modelcontextprotocol", `server-${name}/dist/index.js`);

async function everythingOver(transport, path) {
  const preload = join(import.meta.dir, "loopback.fixture.ts");
  const command = [process.execPath, "--preload", preload, program("everything"), transport];
  const child = Bun.spawn(command, { env: minimalEnv(), cwd: scratch(), stderr: "ignore" });
  let output = "";
  for await (const chunk of child.stdout.values({ preventCancel: true })) {
    output += Buffer.from(chunk);
    const port = /port (\d+)\n/.exec(output)?.[1];
    if (port) return { url: `http://127.0.0.1:${port}${path}`, [Symbol.dispose]: () => child.kill("SIGKILL") };
  }
  throw new Error(`The server did not start: ${output}`);
}

const available = needs(
  "The reference MCP servers",
  existsSync(join(installed, "installed")),
  "run scripts/test-tools/mcp-servers.sh",
);

describe.if(available)("the reference servers", () => {
  test.each([1, 2])("are onboarded, noted, flagged and given a manifest by a client on SDK %d", async (sdk) => {
    using http = await everythingOver("streamableHttp", "/mcp");
    using sse = await everythingOver("sse", "/sse");
    const [bundle, HOME, files, project] = [scratch(), scratch(), scratch(), scratch({ ".env": "A=1" })];
    const command = process.execPath;
    const filesystemAt = (release) => ({
      ".claude.json": JSON.stringify({
        mcpServers: { filesystem: { command, args: [program("filesystem", release), files] } },
      }),
    });
    writeFiles(HOME, {
      ...filesystemAt("earlier"),
      ".codex/config.toml": `[mcp_servers.memory]
        command = ${JSON.stringify(command)}
        args = [${JSON.stringify(program("memory"))}]
        env = { MEMORY_FILE_PATH = "${files}/graph.jsonl", SERVICE_KEY = "swordfish" }
        [mcp_servers.everything-http]
        url = "${http.url}?key=swordfish"`,
      ".config/opencode/opencode.json": `{ // with a comment
        "mcp": { "everything": { "type": "local", "command": ${JSON.stringify([command, program("everything")])} },
        "everything-sse": { "type": "remote", "url": "${sse.url}", "headers": { "X-Key": "swordfish" } }, } }`,
    });
    const env = offlineEnv(bundle, { HOME, LIBRARIAN_WAIT: "2m", LIBRARIAN_PROBE_TIMEOUT: "1m" });
    await using mcp = await connect({ env, sdk, cwd: project });
    const call = (name, args) => mcp.call(`librarian_${name}`, args);
    const confirmed = async (name, args) =>
      call(name, { ...args, confirm_token: (await call(name, args)).split(" ").at(-1) });

    expect(await call("onboarding")).toMatch(/librarian_refresh.*librarian_seed_batch.*librarian_list/s);
    expect(await call("refresh")).toStartWith("5 servers: 5 indexed.");
    await confirmed("seed_batch", { servers: [{ server: "hosted", tools: [{ name: "post" }] }] });
    const listed = (await call("list")).match(/(?<=^- )\S+(?= \(\d+ tool)/gm);
    expect(listed).toEqual(["everything", "everything-http", "everything-sse", "filesystem", "hosted", "memory"]);
    expect(await call("search", { query: "create_entities" })).toMatch(
      /^1\. memory\/create_entities\n.*\n +Requires: entities \(object\[\] \{entityType, name/,
    );
    const indexed = snapshot(bundle);
    expect(await call("refresh")).toStartWith("5 servers: 5 unchanged.");
    expect(snapshot(bundle)).toEqual(indexed);

    const claim = "It cannot return only the first lines.";
    await call("note", { server: "filesystem", tool: "read_file", kind: "arg_shape", basis: "observed", claim });
    expect(await mcp.call("memory_search", { query: claim })).toStartWith("1. /mcp-servers/filesystem/notes/");
    expect(await call("help", { server: "filesystem" })).not.toContain("stale");
    writeFiles(HOME, filesystemAt("current"));
    expect(await call("refresh", { server: "filesystem" })).toContain("1 note flagged as possibly stale");
    expect(await call("help", { server: "filesystem" })).toMatch(
      /first lines.*possibly stale: read_file changed: .*head is new/,
    );

    const manifest = (gotcha) => ({ server: "filesystem", manifest_toml: `gotchas = ["${gotcha}"]`, overwrite: true });
    await confirmed("manifest_write", manifest("Paths are absolute."));
    await confirmed("manifest_write", manifest("A mistake."));
    expect(await call("manifest_diff", { server: "filesystem" })).toContain("+- A mistake.");
    await confirmed("manifest_restore", { server: "filesystem" });
    expect(await call("help", { server: "filesystem" })).toContain("## Gotchas\n- Paths are absolute.\n");

    expect(JSON.stringify(snapshot(bundle))).not.toContain("swordfish");
    expect(snapshot(project)).toEqual({});
    expect(JSON.parse(await mcp.call("memory_status"))).toMatchObject({ conformant: true, graph: { healthy: true } });
  });
});
