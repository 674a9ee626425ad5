import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as StreamableV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as z from "zod";
import { connect, librarian } from "../../../test/support/librarian.ts";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";
import { skill, userWith } from "./catalog.fixture.ts";
import { dryRun, hasWrangler, startWorker } from "./wrangler.fixture.ts";

const headers = { Authorization: "Bearer edge-token" };
const LOGO = Buffer.from([0x89, 0x50, 0, 0xff, 1, 2]);
const sections = ["Colour", "Contrast", "Keyboard", "Forms"].map(
  (topic) => `## ${topic}\n\n${`Check the ${topic.toLowerCase()} of each page. `.repeat(30)}See references/wcag.md.\n`,
);
const CATALOG = {
  "a11y/SKILL.md": skill("a11y", "Audit the accessibility of a page.", `# Audit\n\n${sections.join("\n")}`),
  "a11y/references/wcag.md": "# WCAG 2.2\n\nContrast is at least 4.5:1. Examples of accessible charts.\n",
  "a11y/assets/logo.png": LOGO,
  "a11y/ROUTING.json": JSON.stringify({
    schemaVersion: 1,
    role: "specialist",
    useWhen: ["screen reader"],
    complements: ["charts"],
  }),
  "charts/SKILL.md": skill("charts", "Draw charts with good colour contrast.", "# Charts\n\n鍵長 and Datenbanken.\n"),
  "charts/scripts/plot.py": "def plot_chart(user_id):\n    pass\n",
  "charts/références/été.md": Buffer.from("# Été\r\n\r\nDes graphiques colorés.\r\n", "latin1"),
  "数据/SKILL.md": skill("data", "Migrate a database.", "# Data\n\nUse version 10.0.1 of the page tool.\n"),
};
const QUERIES = [
  "colour contrast",
  "accessibilité",
  "examples of charts",
  "audit a page for a screen reader",
  "write release notes",
  "Datenbank",
  "鍵長",
  "10.0.1",
  '"C++ (unclosed',
  "nothing whatever",
  " ",
];
const CALLS = [
  ...QUERIES.flatMap((query) => [
    ["librarian_search_capabilities", { query, diagnostic: true }],
    ["librarian_search_capabilities", { query, capabilityId: "a11y", diagnostic: true }],
    ["librarian_resolve_capabilities", { task: query, maxCharacters: 2000, projectContext: { charts: true } }],
    ["librarian_capability_info", { id: "a11y", path: "SKILL.md", query, diagnostic: true }],
  ]),
  ["librarian_load_capability", { id: "a11y", heading: "keyboard" }],
  ["librarian_load_capability", { id: "a11y", heading: "Keybord (+" }],
  ["librarian_load_capability", { id: "a11y", characters: 500, offset: 100 }],
  ["librarian_load_capability", { id: "charts" }],
  ["librarian_load_capability", { id: "local/数据" }],
  ["librarian_load_capability", { id: "chart-maker" }],
  ["librarian_load_capability", { id: "charts", path: "../a11y/SKILL.md" }],
  ["librarian_search_capabilities", { qeury: "x" }],
];

async function clientOf(url, [Kind, Transport, options] = [Client, StreamableHTTPClientTransport, {}]) {
  const client = new Kind({ name: "edge-test", version: "1" }, options);
  await client.connect(new Transport(new URL(url), { requestInit: { headers } }));
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

/** A call as `curl` makes it. */
function post(url, more = {}) {
  const params = { name: "librarian_list_capabilities", arguments: {} };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  return fetch(url, { method: "POST", headers: { "Content-Type": "application/json", ...more }, body });
}

describe.if(hasWrangler)("a snapshot in workerd", () => {
  const user = userWith(CATALOG);
  let worker = null;

  async function project(...flags) {
    const folder = join(scratch(), "my worker");
    expect(await user.run("snapshot", folder, ...flags)).toMatchObject({ code: 0 });
    return folder;
  }

  beforeAll(async () => {
    await user.importFrom(scratch({ "notes/SKILL.md": skill("notes", "Write release notes for a page.") }));
    await user.run("review", "team-notes", "--reviewer", "Tester");
    const folder = await project();
    writeFiles(folder, { ".dev.vars": "MCP_TOKEN=edge-token\n" });
    worker = await startWorker(folder);
  });
  afterAll(() => worker?.stop());

  test("wrangler deploy takes the project as it is", async () => {
    const { code, stdout, stderr } = await dryRun(await project());
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toContain("snapshot.json");
  });

  test("the same calls get the same ranks, scores, text and errors as from the local server", async () => {
    await using local = await connect({ env: user.env });
    await using edge = await clientOf(`${worker.url}/mcp`);
    for (const [name, args] of CALLS) {
      const { content } = await edge.callTool({ name, arguments: args });
      expect([name, args, content[0].text]).toEqual([name, args, await local.call(name, args)]);
    }
    expect(await local.call(...CALLS[0])).toMatch(/^1\. .*score.*^2\. /ms);

    const { resources } = await edge.listResources();
    expect(resources).toEqual((await local.client.listResources()).resources);
    expect(resources).toHaveLength(8);
    for (const { uri } of resources) {
      expect(await edge.readResource({ uri })).toEqual(await local.client.readResource({ uri }));
    }
    const skills = (client) => client.request({ method: "skills/list", params: {} }, z.any());
    const listed = await skills(edge);
    expect(listed.skills).toHaveLength(4);
    expect(listed).toEqual(await skills(local.client));
  });

  test.each([
    [
      "2026-07-28",
      "/mcp",
      [Client, StreamableHTTPClientTransport, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
    ],
    ["2025 from SDK 1", "/message", [ClientV1, StreamableV1, {}]],
  ])("a client of %s is served at %s", async (_protocol, path, kind) => {
    await using client = await clientOf(worker.url + path, kind);
    expect((await client.listTools()).tools).toHaveLength(5);
    const { content } = await client.callTool({ name: "librarian_load_capability", arguments: { id: "team-notes" } });
    expect(content[0].text).toStartWith("<!-- Imported from team. Review status: reviewed.");
  });

  test("only /health answers without the token, and /activity holds no argument's value", async () => {
    expect(await (await fetch(`${worker.url}/health`)).json()).toEqual({ status: "ok" });
    for (const path of ["/mcp", "/message", "/activity", "/health/catalog"]) {
      expect((await post(worker.url + path)).status).toBe(401);
      expect((await fetch(worker.url + path, { headers: { Authorization: "Bearer other" } })).status).toBe(401);
    }
    await using client = await clientOf(`${worker.url}/mcp`);
    await client.callTool({ name: "librarian_search_capabilities", arguments: { query: "zebra" } });
    const activity = await (await fetch(`${worker.url}/activity?method=tools/call`, { headers })).json();
    expect(activity.calls[0]).toMatchObject({ tool: "librarian_search_capabilities", arguments: ["query"] });
    expect(JSON.stringify(activity)).not.toContain("zebra");
  });

  test("every call is refused until MCP_TOKEN is set", async () => {
    await using closed = await startWorker(await project());
    for (const path of ["/mcp", "/message", "/activity", "/health", "/health/catalog"]) {
      for (const response of [await fetch(closed.url + path), await post(closed.url + path, headers)]) {
        expect([response.status, await response.json()]).toEqual([
          503,
          { error: expect.stringContaining("secret put") },
        ]);
      }
    }
  });

  test("with --public it answers anyone", async () => {
    await using open = await startWorker(await project("--public"));
    const { result } = await (await post(`${open.url}/message`)).json();
    expect(result.content[0].text).toStartWith("4 capabilities.");
  });

  test("doctor says when the Worker is behind the catalog on disk", async () => {
    const env = { ...user.env, MCP_TOKEN: "edge-token" };
    const doctor = async () => (await librarian(["doctor", "--url", worker.url, "--json"], { env })).json().checks;
    expect((await doctor()).map(({ status }) => status)).toEqual(["ok", "ok", "ok", "ok", "ok"]);
    user.write({ "charts/scripts/plot.py": "pass\n", "fresh/SKILL.md": skill("fresh", "New.") });
    expect((await doctor()).at(-1)).toMatchObject({
      status: "warn",
      detail: expect.stringContaining("(changed: charts; not served: fresh)"),
      remedy: expect.stringContaining("librarian snapshot"),
    });
  });
});
