import { expect, test } from "bun:test";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { git } from "../packages/bundle/src/git/git.fixture.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { everyByte, scratch, snapshot } from "./support/scratch.ts";

test("a request to forget is in no name or log line, and its reply gives the command that purges it", async () => {
  const bundle = scratch({ "dana.md": note("Likes tea. Dana keeps a quokka.") });
  const env = offlineEnv(bundle);
  await using mcp = await connect({ env });
  const instruction = "Forget that Dana keeps a quokka";
  for (const exact of [{}, { path: "/dana.md", old: " Dana keeps a quokka.", new: "" }]) {
    expect(await mcp.call("memory_update", { instruction, ...exact })).toMatch(/still hold.*librarian forget --text/);
  }
  const files = snapshot(bundle);
  expect(Object.keys(files) + files["/log.md"]).not.toContain("quokka");

  const asked = await librarian(["forget", "--text", "Dana keeps a quokka."], { env });
  expect(asked).toMatchObject({ code: 1, stderr: expect.stringMatching(/Add --yes.*\/inbox\/update-/) });
  expect(snapshot(bundle)).toEqual(files);
  const { stdout } = await librarian(["forget", "--yes", "--text", "-"], { env, stdin: "Dana keeps a quokka.\n" });
  expect(stdout).toStartWith("Gone from 1 file, 2 changes");
  expect(await mcp.call("memory_search", { query: "tea" })).toContain("/dana.md");
  expect(everyByte(bundle)).not.toContain("quokka");
});

test("forget and the next sync both say that another clone's history keeps the concept", async () => {
  const [remote, a, b] = [scratch(), scratch({ "s.md": note("quokka"), "t.md": note("t") }), scratch()];
  const run = async (clone, ...args) => (await librarian(args, { env: offlineEnv(clone) })).stdout;
  git(remote, "init", "--bare");
  for (const clone of [a, b]) {
    git(clone, "init");
    git(clone, "remote", "add", "origin", remote);
    await run(clone, "sync");
  }
  await run(b, "update", "--path", "/s.md", "--old", "quokka", "--new", "A quokka");
  for (const clone of [b, a]) await run(clone, "sync");
  expect(await run(a, "forget", "/s.md")).toContain("Each other clone has its own history");
  await run(a, "sync");
  expect(await run(b, "sync")).toContain("still in this clone's history: /s.md.");
  await run(b, "forget", "/s.md");
  expect(everyByte(`${b}/.librarian`)).not.toContain("quokka");
});
