import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { everyFile } from "../../../test/support/command.ts";
import { everyByte, scratch, writeFiles } from "../../../test/support/scratch.ts";
import { skill, userWith } from "./catalog.fixture.ts";

const TOKEN = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
const CHARTS = { "charts/SKILL.md": skill("charts", "Draw charts.") };

test("a snapshot holds only local and reviewed skills, and no note, secret, credential file or path", async () => {
  const user = userWith({
    ...CHARTS,
    "charts/.env": "COLOUR=leak-env\n",
    "charts/mcp.json": JSON.stringify({ command: "leak-command" }),
    "charts/ROUTING.json": JSON.stringify({ schemaVersion: 1, role: "specialist", complements: ["leak-person"] }),
    "charts/cache.bin": `\0${TOKEN}\0`,
    "leak-person/SKILL.md": "---\nname: p\ndisable-model-invocation: true\n---\nShip it.\n",
    "leak-server/mcp.json": JSON.stringify({ url: "env:SERVER_URL" }),
    "leak-excluded/SKILL.md": skill("excluded", "Private."),
  });
  const { HOME, BUNDLE_ROOT } = user.env;
  user.write({
    "keys/SKILL.md": skill("keys", `Uses ${TOKEN} in ${HOME}.`, `Run ${HOME}/bin/x on ${BUNDLE_ROOT}/a.md`),
  });
  writeFiles(BUNDLE_ROOT, { "note.md": "---\ntype: Fact\n---\nleak-note\n" });
  const source = scratch(
    Object.fromEntries(["good", "leak-new", "leak-edited"].map((name) => [`${name}/SKILL.md`, skill(name, "Hi.")])),
  );
  await user.importFrom(source);
  for (const id of ["team-good", "team-leak-edited"]) await user.run("review", id, "--reviewer", "Tester");
  user.write({ "../team/leak-edited/upstream/more.md": "Added after the review." });

  const folder = scratch();
  const report = (await user.run("snapshot", folder, "--exclude", "leak-excluded", "--json")).json();
  expect(report).toMatchObject({ capabilities: ["charts", "keys", "team-good"], masked: ["keys/SKILL.md"] });
  expect(report.leftOut.map(({ name }) => name)).toEqual([
    ...["leak-excluded", "leak-person", "leak-server", "team-leak-edited", "team-leak-new"],
    ...["charts/cache.bin", "charts/mcp.json"],
  ]);
  const written = everyByte(folder);
  const withheld = ["leak-", TOKEN.slice(4), TOKEN.slice(4).toLowerCase(), HOME, BUNDLE_ROOT, source, import.meta.dir];
  expect(withheld.filter((text) => written.includes(text))).toEqual([]);
  expect(written).toContain("Run ~/bin/x on $BUNDLE_ROOT/a.md");
});

test("a second snapshot replaces its own files, and never a person's", async () => {
  const user = userWith(CHARTS);
  const folder = scratch({ ".git/HEAD": "ref" });
  await user.run("snapshot", folder, "--public");
  rmSync(join(folder, "wrangler.json"));
  writeFiles(folder, { "wrangler.toml": 'name = "mine"', ".gitignore": "mine", "README.md": "mine" });
  user.write({ "tables/SKILL.md": skill("tables", "Draw tables.") });
  expect(await user.run("snapshot", folder)).toMatchObject({ code: 0 });
  const read = (path) => readFileSync(join(folder, path), "utf8");
  expect(read("worker/snapshot.json")).toContain("Draw tables.");
  expect(read("worker/index.js")).toContain("isPublic: false");
  expect([read(".gitignore"), read("README.md"), existsSync(join(folder, "wrangler.json"))]).toEqual([
    "mine",
    "mine",
    false,
  ]);

  writeFiles(folder, { "worker/index.js": "// mine" });
  const other = scratch({ "wrangler.json": "{}" });
  const refusals = [
    [folder, folder, "index.js was changed by hand"],
    [other, other, "holds other files"],
    [join(other, "wrangler.json"), other, "is a file"],
  ];
  for (const [target, watched, cause] of refusals) {
    const before = everyFile(watched);
    expect(await user.run("snapshot", target)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    expect(everyFile(watched)).toEqual(before);
  }
});

test("an empty catalog, a mistyped --exclude and a catalog too large for Cloudflare write nothing, and say why", async () => {
  const user = userWith({});
  const folder = join(scratch(), "worker");
  const refusal = async (...flags) => (await user.run("snapshot", folder, ...flags)).stderr;
  expect(await refusal()).toContain("no local or reviewed skill");
  const image = Buffer.alloc(10 * 2 ** 20);
  user.write({ ...CHARTS, "art/SKILL.md": skill("art", "Art."), "art/a.png": image, "art/b.png": image });
  expect(await refusal("--exclude", "arts")).toContain('no capability "arts"');
  expect(await refusal()).toMatch(/too large.*limit is 24 MiB.*--exclude.*art \(26.7 MiB\)/);
  expect(existsSync(folder)).toBe(false);
  expect(await user.run("snapshot", folder, "--exclude", "art")).toMatchObject({ code: 0 });
});
