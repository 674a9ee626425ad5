import { expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Draft } from "@librarian/bundle";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { minimalEnv, snapshot } from "../../../test/support/scratch.ts";
import { note, open } from "../../bundle/src/bundle.fixture.ts";
import { servePrivateTools } from "./server.ts";

const RELAY = `${import.meta.dir}/relay.ts`;

/** A real MCP client on the relay of a run over `files`. */
async function run(files, access = "write") {
  const [kb, server, steps] = [open(files), await servePrivateTools(), []];
  const draft = new Draft(kb, { access });
  server.attach({ draft, onStep: (step) => steps.push(step), onFinish: async () => {} });
  const client = new Client({ name: "test", version: "1" });
  const env = minimalEnv({ LIBRARIAN_RUN: server.socket });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [RELAY], env }));
  async function call(name, args = {}) {
    const result = await client.callTool({ name, arguments: args });
    expect(result.isError).toBeFalsy();
    return result.content[0].text;
  }
  async function close() {
    await client.close();
    server.close();
    await kb.close();
  }
  return { kb, server, draft, steps, client, call, [Symbol.asyncDispose]: close };
}

test("the tools work on the draft alone, and each call is a step", async () => {
  await using okf = await run({ "a.md": note("apple\n\n## Owner\n\nus"), "b.md": note("[a](/a.md)") });
  const before = snapshot(okf.kb.root);
  const log_summary = "Why";
  expect((await okf.client.listTools()).tools).toHaveLength(9);
  expect(await okf.call("search_knowledge", { query: "apple", type: null })).toStartWith("1. /a.md");
  expect(await okf.call("read_concept", { path: "a.md" })).toContain("Linked from: /b.md");
  await okf.call("patch_concept", {
    path: "/a.md",
    log_summary,
    replace_section: { heading: "Owner", content: "them" },
  });
  await okf.call("patch_concept", { path: "/a.md", log_summary, replace_text: { old: "apple", new: "pear" } });
  const body = "[x](/none.md)";
  expect(
    await okf.call("write_concept", { path: "/c.md", frontmatter: { type: "Fact" }, body, log_summary }),
  ).toContain("Broken link");
  expect(await okf.call("lint_knowledge")).toBe("Broken link in /c.md: /none.md\nOrphan: /c.md");
  await okf.call("delete_concept", { path: "/c.md", log_summary });
  await okf.call("move_concept", { path: "/a.md", new_path: "/f/a.md", log_summary });
  expect(await okf.call("list_directory")).toBe(
    "2 concepts, by folder: / 1, /f/ 1\n\n/b.md [Fact] b\n/f/a.md [Fact] a",
  );
  expect(okf.draft.written.map(({ body }) => body)).toEqual(["\npear\n\n## Owner\n\nthem\n", "\n[a](/f/a.md)\n"]);
  expect(okf.steps.filter((step) => step.write)).toHaveLength(5);
  expect(snapshot(okf.kb.root)).toEqual(before);
});

test("reads and listings are paged, and a concept is rewritten only once all of it is read", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 150 }, (_, i) => [`f/${i}.md`, note("x", `description: ${"d".repeat(120)}`)]),
  );
  await using okf = await run({ ...many, "long.md": note(`${"line\n".repeat(3000)}# End\nlast`) });
  const rewrite = () => okf.call("patch_concept", { path: "/long.md", replace_body: "short", log_summary: "s" });
  const first = await okf.call("read_concept", { path: "/long.md" });
  expect(first.length).toBeLessThan(11_000);
  expect(first).toEndWith("Or ask for a heading: End]");
  expect(await rewrite()).toStartWith("Error: /long.md exists and you have read only part of it");
  const next = (text) => Number(/Continue with offset (\d+)/.exec(text)[1]);
  expect(await okf.call("read_concept", { path: "/long.md", offset: next(first) })).toEndWith("last\n");
  expect(await rewrite()).toBe("Patched /long.md.");

  const listing = await okf.call("list_directory", { folder: "f" });
  const pages = [listing, await okf.call("list_directory", { folder: "f", offset: next(listing) })];
  pages.push(await okf.call("list_directory", { folder: "f", offset: next(pages[1]) }));
  expect(new Set(pages.join("\n").match(/^\/f\/\d+\.md/gm)).size).toBe(150);
});

test("mistakes, a read-only run and a finished run are ordinary results", async () => {
  await using okf = await run({ "a.md": note("a") }, "read");
  expect(await okf.call("read_concept", { path: "/../../etc/hosts" })).toMatch(/^Error: .*inside the bundle/);
  expect(await okf.call("read_concept", { file: "a" })).toMatch(/^Error: path: .*takes: path, heading, offset/);
  expect(await okf.call("patch_concept", { path: "/a.md", append: "x", log_summary: "s" })).toContain("read-only");
  expect(okf.steps.map((step) => Boolean(step.error))).toEqual([true, true, true]);
  await okf.server.detach();
  expect(await okf.call("read_concept", { path: "/a.md" })).toBe("Error: This run is over.");
});

test("a worker overwrites nothing unread, and leaves the inbox alone", async () => {
  await using okf = await run({ "a.md": note("a"), "inbox/n.md": note("n") });
  await okf.call("read_concept", { path: "/inbox/n.md" });
  const concept = { frontmatter: { type: "Fact" }, body: "x" };
  for (const [tool, args, refusal] of [
    ["write_concept", { path: "/a.md", ...concept }, "have not read it"],
    ["patch_concept", { path: "a", frontmatter: { tags: ["t"] } }, "have not read it"],
    ["delete_concept", { path: "/a.md" }, "have not read it"],
    ["write_concept", { path: "/inbox/x.md", ...concept }, "in the inbox"],
    ["patch_concept", { path: "inbox/n", append: "x" }, "in the inbox"],
    ["delete_concept", { path: "/inbox/n.md" }, "in the inbox"],
    ["move_concept", { path: "/inbox/n.md", new_path: "/n.md" }, "in the inbox"],
    ["move_concept", { path: "/a.md", new_path: "/inbox/a.md" }, "in the inbox"],
  ]) {
    expect(await okf.call(tool, { ...args, log_summary: "s" })).toContain(refusal);
  }
  expect((await okf.draft.close("t/1", "s")).edits).toEqual([]);
});

test("the relay refuses to start without a run, and ends with either side", async () => {
  const relay = (LIBRARIAN_RUN) =>
    Bun.spawn([process.execPath, RELAY], { env: minimalEnv({ LIBRARIAN_RUN }), stdin: "pipe", stderr: "ignore" });
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is what Hermes passes for an unset variable
  for (const value of [undefined, "", "${LIBRARIAN_RUN}"]) expect(await relay(value).exited).toBe(1);
  const server = await servePrivateTools();
  expect(statSync(dirname(server.socket)).mode & 0o777).toBe(0o700);
  const [first, second] = [relay(server.socket), relay(server.socket)];
  for (const child of [first, second]) {
    child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
    await child.stdout.getReader().read();
  }
  first.stdin.end();
  expect(await first.exited).toBe(0);
  server.close();
  expect(await second.exited).toBe(0);
  expect(existsSync(dirname(server.socket))).toBe(false);
});

const PASSWORD = "Xk29fjq0Lm";
const TOKEN = `ghp_${"q7Zx".repeat(9)}`;
const WITH_SECRETS = note(`Staging is on db1.\n\nThe password for staging is ${PASSWORD}\n\nClone with ${TOKEN}`);
const masksIn = (text) => text.match(/\[MASKED-\w+\]/g);

test("a worker sees masks for a note's secrets, and its rewrite keeps the secrets", async () => {
  await using okf = await run({ "a.md": WITH_SECRETS });
  const found = await okf.call("search_knowledge", { query: "staging password" });
  const shown = await okf.call("read_concept", { path: "/a.md" });
  expect(found).toContain("staging is [MASKED]");
  expect(found + shown).not.toMatch(/Xk29|q7Zx/);
  const [password, token] = masksIn(shown);
  const body = `Token: ${token}\n\nPassword: ${password} on db2`;
  await okf.call("write_concept", { path: "/a.md", frontmatter: {}, body, log_summary: "s" });
  expect(okf.draft.peek("/a.md").body).toContain(`Token: ${TOKEN}\n\nPassword: ${PASSWORD} on db2`);
  expect(await okf.call("search_knowledge", { query: "db2" })).toContain("Password: [MASKED] on db2");
});

test("no edit loses a secret, covers it with a placeholder or lays it bare", async () => {
  await using okf = await run({ "a.md": WITH_SECRETS });
  const [password, token] = masksIn(await okf.call("read_concept", { path: "/a.md" }));
  const patch = (parts) => okf.call("patch_concept", { path: "/a.md", log_summary: "s", ...parts });
  const replace = (old, replacement) => patch({ replace_text: { old, new: replacement } });
  expect(await patch({ replace_body: `Clone with ${token}` })).toStartWith("Error: That would lose password");
  expect(await replace(password, "[REDACTED]")).toContain("would write a placeholder over password");
  expect(await replace(password, "[MASKED]")).toContain("stands for nothing here");
  expect(await replace("The password", "The word")).toContain("no longer be recognised");
  expect(await replace("is Xk2", "is Xk2")).toContain("is not in the file");
  expect(await okf.call("delete_concept", { path: "/a.md", log_summary: "s" })).toStartWith("Error: Only /a.md holds");
  expect(okf.draft.written).toEqual([]);
  expect(await replace(`Clone with ${token}`, "Clone by SSH")).toBe("Patched /a.md.");
});

test("a merge carries secrets over, but only from a concept that this run has read", async () => {
  await using first = await run({ "a.md": WITH_SECRETS });
  const [password, token] = masksIn(await first.call("read_concept", { path: "/a.md" }));
  const body = `password: ${password}\n\n${token}`;
  const merged = { path: "/b.md", frontmatter: { type: "Fact" }, body, log_summary: "s" };
  await using okf = await run({ "a.md": WITH_SECRETS });
  expect(await okf.call("write_concept", merged)).toContain("stands for nothing here");
  await okf.call("read_concept", { path: "/a.md" });
  await okf.call("write_concept", merged);
  expect(await okf.call("delete_concept", { path: "/a.md", log_summary: "s" })).toBe("Deleted /a.md.");
  expect(okf.draft.peek("/b.md").body).toContain(`password: ${PASSWORD}\n\n${TOKEN}`);
});

test("no page, passage or title parts a secret from its name", async () => {
  const line = `the password for staging is ${PASSWORD}`;
  const description = `description: ${"word ".repeat(25)}${line}\n`;
  await using okf = await run({ "a.md": note(`${line} `.repeat(400), description) });
  const results = [await okf.call("list_directory"), await okf.call("search_knowledge", { query: "staging" })];
  for (let offset = 1000; offset < 1045; offset++)
    results.push(await okf.call("read_concept", { path: "/a.md", offset }));
  expect(results.join()).not.toMatch(/Xk2|q0Lm/);
});
