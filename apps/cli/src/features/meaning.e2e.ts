import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { hasEmbeddings, installedCopy, modelFiles } from "../../../../test/support/embeddings.ts";
import { connect, librarian, offlineEnv } from "../../../../test/support/librarian.ts";
import { eventually, scratch } from "../../../../test/support/scratch.ts";

const concept = (title, body) => `---\ntype: Fact\ntitle: ${title}\n---\n${body}\n`;
const NOTES = {
  "pet.md": concept("Biscuit", "Our puppy eats twice daily."),
  "release.md": concept("Releases", "Roll back with the previous pipeline."),
};

function newUser(files = NOTES) {
  const env = offlineEnv(scratch(files));
  const run = (...args) => librarian(args, { env });
  return { env, run, addModel: () => installedCopy(join(env.HOME, ".librarian/models/embeddings")) };
}

describe.if(hasEmbeddings())("search by meaning", () => {
  test("a running server takes it up when it is installed, and goes back to words when it is removed", async () => {
    const { env, run, addModel } = newUser();
    await using server = await connect({ env });
    const search = (query) => server.call("memory_search", { query });
    expect(await search("dog food")).not.toContain("/pet.md");
    expect(await search("puppy")).toContain("by words, not meaning");
    expect((await run("embeddings", "status")).stdout).toContain("words alone");

    addModel();
    const installed = await run("embeddings", "install", scratch(modelFiles()), "--json");
    expect(installed.json()).toMatchObject({ installed: true, embedded: 2, total: 2 });
    const found = await eventually(async () => {
      const text = await search("dog food");
      return !text.includes("by words") && text;
    });
    expect(found).toStartWith("1. /pet.md");

    await server.call("memory_add", { content: "The office has a garage behind the station.", wait: false });
    await eventually(async () => (await search("where to park a car")).startsWith("1. /inbox/"));

    expect((await run("embeddings", "remove")).stdout).toStartWith("Removed.");
    expect(await search("puppy")).toMatch(/^1\. \/pet\.md[\s\S]*by words, not meaning/);
    expect(readdirSync(join(env.BUNDLE_ROOT, ".librarian/cache")).join()).not.toContain("vectors");
  });

  test("a hook goes by meaning once a conversation's start has warmed the model", async () => {
    const { env, addModel } = newUser();
    addModel();
    const hook = async (event) => {
      const stdin = JSON.stringify({ session_id: crypto.randomUUID(), cwd: env.HOME, ...event });
      return (await librarian(["hook", "claude-code"], { env, stdin })).stdout;
    };
    const prompt = () => hook({ hook_event_name: "UserPromptSubmit", prompt: "how often is my dog fed?" });
    await hook({ hook_event_name: "SessionStart", source: "startup" });
    await eventually(async () => (await prompt()).includes("/pet.md"));
  });

  test("a server embeds the bundle unasked", async () => {
    const { env, run, addModel } = newUser();
    addModel();
    await using server = await connect({ env });
    await server.client.listTools();
    const status = async () => (await run("embeddings", "status", "--json")).json();
    expect(await eventually(async () => ((await status()).embedded === 2 ? status() : false))).toMatchObject({
      total: 2,
    });
  });

  test("a command searches by meaning and then exits", async () => {
    const { run, addModel } = newUser();
    addModel();
    expect((await run("embeddings", "install")).stdout).toContain("Embedded 2 of 2 passages");
    expect((await run("search", "dog food")).stdout).toStartWith("1. /pet.md");
  });

  test("a model that cannot be had is an error that says what to do", async () => {
    const failed = await newUser().run("embeddings", "install", scratch());
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("exported to ONNX") });
  });
});
