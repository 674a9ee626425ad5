// Keeping a memory true with no harness, through a real client and the command line.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { scratch } from "./support/scratch.ts";

async function start(files = {}, cwd = scratch()) {
  const bundle = scratch(files);
  const env = offlineEnv(bundle);
  const mcp = await connect({ env, cwd });
  const add = (content, rest) => mcp.call("memory_add", { content, ...rest });
  const search = (query) => mcp.call("memory_search", { query });
  return { ...mcp, env, add, search, text: (path) => readFileSync(bundle + path, "utf8") };
}

const pathIn = (reply) => /\/inbox\/\S+\.md/.exec(reply)[0];

test("a note like an older one names it and ranks first, and can replace it", async () => {
  await using it = await start();
  const old = pathIn(await it.add("the port is 7410"));
  const reply = await it.add("the port is now 7420");
  expect(reply).toContain(`add this again with replaces: ["${old}"]`);
  expect(await it.search("port")).toStartWith(`1. ${pathIn(reply)}`);
  expect(await it.add("Kiwis are green")).not.toContain("resembles");

  const replaced = await it.add("the port is now 7420", { replaces: [old, "/none.md"] });
  expect(replaced).toContain(`Deprecated ${old}.\nNot replaced: There is no concept /none.md`);
  expect(await it.search("port 7410")).toMatch(/^1\. \S+7420.*2\. \S+7410.*deprecated/s);
});

test("a note that is said again after another is the newest", async () => {
  await using it = await start();
  const frozen = pathIn(await it.add("Deploys are frozen"));
  await it.add("Deploys are allowed again");
  expect(await it.add("Deploys are frozen")).toStartWith("Saved");
  for (const query of ["", "deploys"]) expect(await it.search(query)).toStartWith(`1. ${frozen}`);
  expect(await it.add("Deploys are frozen")).toStartWith("Already saved");
});

test("an instruction is shown only as a waiting correction, after what it concerns", async () => {
  await using it = await start({
    "a.md": note("Among many other things, the office has a parrot."),
    "b.md": note("parrot food"),
  });
  await librarian(["update", "Forget that the office has a parrot"], { env: it.env });
  await using later = await connect({ env: it.env });
  expect(later.client.getInstructions()).toContain('"a"');
  expect(later.client.getInstructions()).not.toContain("Forget that");
  expect(await later.call("memory_search", { query: "office parrot" })).toMatch(
    /^1\. \/a\.md.*\n2\. \/inbox\/.*waiting correction.*\n3\. \/b\.md/s,
  );
});

test("only a person demotes a pinned or reviewed note", async () => {
  const reviewed = note("b", "stale_after: 2020-01-01\nverified: [{by: 'human:me', at: 2020-01-01T00:00:00Z}]");
  const files = { "pinned.md": note("a", "pinned: true"), "reviewed.md": reviewed, "plain.md": note("c") };
  await using it = await start(files);
  for (const path of ["/pinned.md", "/reviewed.md"]) {
    const remedy = `librarian update --path ${path} --deprecate`;
    expect(await it.call("memory_update", { path, deprecate: true })).toContain(remedy);
    expect(await it.add(`Instead of ${path}`, { replaces: [path] })).toMatch(new RegExp(`^Saved.*${remedy}`, "s"));
  }
  expect(await it.call("memory_update", { path: "/reviewed.md", confirm: true })).toStartWith("Error");
  expect([it.text("/pinned.md"), it.text("/reviewed.md")]).toEqual([files["pinned.md"], reviewed]);

  expect(await it.call("memory_update", { path: "/plain.md", deprecate: true })).toStartWith("Deprecated /plain.md");
  await librarian(["update", "--path", "/reviewed.md", "--deprecate"], { env: it.env });
  await librarian(["add", "New", "--replaces", "/pinned.md"], { env: it.env });
  for (const path of Object.keys(files)) expect(it.text(`/${path}`)).toContain("status: deprecated");
});

test("a quoted source is stale only when the quote goes, and confirm clears a mark", async () => {
  const cwd = scratch({ "src/retry.ts": "// Retrys\nconst MAX = 5;\n" });
  await using it = await start({}, cwd);
  await it.add("Quoted: five tries", { sources: ['src/retry.ts "const  MAX = 5"'] });
  const whole = pathIn(await it.add("Whole: it backs off", { sources: ["src/retry.ts"] }));
  expect(await it.add("Other", { sources: ['src/retry.ts "absent"'] })).toContain("does not hold the quoted text");

  writeFileSync(`${cwd}/src/retry.ts`, "// Retries\nconst MAX = 5;\n");
  expect(await it.search("quoted")).not.toContain("stale");
  expect(await it.search("whole")).toContain("stale");
  expect(await it.call("memory_update", { path: whole, confirm: true })).toStartWith("Confirmed");
  expect(await it.search("whole")).not.toContain("stale");
  expect(it.text(whole)).not.toContain("verified");

  writeFileSync(`${cwd}/src/retry.ts`, "const MAX = 6;\n");
  expect(await it.search("quoted")).toContain("the quoted text is gone");
  expect(await it.search("whole")).toContain("stale");
});

test("a quote cannot test a guess at a secret", async () => {
  await using it = await start({ "a.md": note("The staging password is Xk29fjq0Lm") });
  expect(await it.add("Guess", { sources: ['/a.md "password is Xk"'] })).toContain("does not hold the quoted text");
});
