import { expect, test } from "bun:test";
import { connect, librarian, offlineEnv } from "../../../test/support/librarian.ts";
import { scratch, snapshot } from "../../../test/support/scratch.ts";

const tokenIn = (preview) => /\nconfirm_token: (\S+)$/.exec(preview)[1];

test("the default list has the thirteen tools, with flat schemas, within 14,000 bytes", async () => {
  await using mcp = await connect({ env: offlineEnv(scratch()) });
  const listing = await mcp.client.listTools();
  const names =
    "search help list note onboarding refresh seed_playbook seed_batch seed_remove manifest_write manifest_diff manifest_restore fetch_docs";
  expect(listing.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(names.split(" ").map((name) => `librarian_${name}`)),
  );
  expect(Buffer.byteLength(JSON.stringify(listing))).toBeLessThanOrEqual(14_000);
  expect(JSON.stringify(listing.tools.filter(({ name }) => name.startsWith("librarian_")))).not.toMatch(
    /\$ref|anyOf|oneOf/,
  );
  const tools = [{ name: "send", description: null, required: null }];
  expect(await mcp.call("librarian_seed_playbook", { server: "chat", tools })).toBe("Seeded chat: 1 tool.");
  expect(await mcp.call("librarian_help", { server: "../x" })).toStartWith("Error: There is no server");
  expect(await mcp.call("librarian_note", { server: "chat", kind: "rumour" })).toMatch(/^Error: kind: .*"arg_shape"/);
});

test.each([
  ["SDK 1", 1, {}],
  ["SDK 2", 2, {}],
  ["protocol 2026", 2, { versionNegotiation: { mode: "auto" } }],
])("a client that supports elicitation has the person asked as well (%s)", async (_, sdk, negotiation) => {
  const bundle = scratch();
  const questions = [];
  const answers = ["decline", "accept"];
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const before = (client) =>
    client.setRequestHandler(sdk === 1 ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
      questions.push(params.message);
      return { action: answers.shift(), content: {} };
    });
  const options = { capabilities: { elicitation: {} }, ...negotiation };
  await using mcp = await connect({ env: offlineEnv(bundle), sdk, options, before });
  const request = { server: "chat", manifest: { gotchas: ["Ids are not names."] } };
  const write = async () => {
    const preview = await mcp.call("librarian_manifest_write", request);
    return mcp.call("librarian_manifest_write", { ...request, confirm_token: tokenIn(preview) });
  };
  expect(await write()).toStartWith("Error: The user did not allow");
  expect(snapshot(bundle)).toEqual({});
  expect(await write()).toStartWith("Wrote");
  expect(questions).toEqual(Array(2).fill(expect.stringContaining("+- Ids are not names.")));
});

test("the commands list, print, refresh and compact", async () => {
  const note = "---\ntype: MCP Note\n---\nBots need an invitation.";
  const bundle = scratch({ "mcp-servers/chat/notes/a.md": note, "mcp-servers/chat/notes/b.md": note });
  const config = scratch({ "mcp.json": JSON.stringify({ mcpServers: { gone: { command: "no-such-server" } } }) });
  const env = offlineEnv(bundle, { MCP_LIBRARIAN_CONFIG: `${config}/mcp.json` });
  const before = snapshot(bundle);
  const commands = ["list --json", "print chat --topic notes", "refresh --server gone", "compact chat", "print nope"];
  const [list, print, refresh, compact, unknown] = await Promise.all(
    commands.map((line) => librarian(line.split(" "), { env })),
  );
  expect(list.json()).toMatchObject([{ name: "chat", noteCount: 2 }, { name: "gone" }]);
  expect(print.stdout).toContain("- Bots need an invitation.");
  expect(refresh).toMatchObject({ code: 1, stdout: expect.stringContaining("no-such-server was not found") });
  expect(compact.stdout).toMatch(/b\.md: a duplicate.*Review proposal/s);
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining("Error: There is no server") });
  expect(snapshot(bundle)).toEqual(before);
});
