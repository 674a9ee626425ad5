import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch, snapshot, writeFiles } from "../../../../../test/support/scratch.ts";
import { capabilitiesWith, repository, skill, statuses } from "../../catalog.fixture.ts";
import { installedSource, sourceAt } from "../address.ts";
import { declareSource, readSources } from "../source.ts";

test("installed skill folders are read, never written, and a skill linked into two of them comes once", async () => {
  const HOME = scratch({
    ".agents/skills/shared/SKILL.md": skill("shared"),
    ".agents/skills/shared/.env": "KEY=made-up",
    ".claude/skills/devops/deep/SKILL.md": skill("deep"),
    "private.md": "private words",
  });
  symlinkSync(join(HOME, ".agents/skills/shared"), join(HOME, ".claude/skills/shared"));
  symlinkSync(join(HOME, "private.md"), join(HOME, ".agents/skills/shared/link.md"));
  symlinkSync(join(HOME, "nowhere"), join(HOME, ".claude/skills/dangling"));
  symlinkSync(join(HOME, ".claude/skills"), join(HOME, ".claude/skills/loop"));
  const source = { id: "installed", type: "folder", paths: ["~/.claude/skills", "~/.agents/skills"], update: "auto" };
  const capabilities = capabilitiesWith({ "sources/installed.json": source }, { env: { HOME } });
  const before = snapshot(join(HOME, ".agents"));
  expect(statuses(await capabilities.sync({ apply: true }))).toEqual({
    "installed-deep": "new+",
    "installed-shared": "new+",
  });
  expect(capabilities.catalog.get("installed-shared").files.map(({ path }) => path)).toEqual(["SKILL.md"]);
  expect(snapshot(join(HOME, ".agents"))).toEqual(before);

  writeFiles(HOME, { ".agents/skills/shared/SKILL.md": skill("shared", "Edited.") });
  await capabilities.sync({ apply: true });
  expect(capabilities.catalog.get("installed-shared").description).toBe("Edited.");
});

test("the installed source follows the clients' folders as they come and go, and a removal names overrides", async () => {
  const HOME = scratch({ ".claude/skills/a/SKILL.md": skill("a"), ".claude/skills/b/SKILL.md": skill("b") });
  const capabilities = capabilitiesWith(
    { "sources/installed.json": await installedSource(HOME, {}) },
    { env: { HOME } },
  );
  await capabilities.sync({ apply: true });
  writeFiles(capabilities.catalog.get("installed-b").folder, { "overrides/mine.md": "mine" });
  rmSync(join(HOME, ".claude"), { recursive: true });
  writeFiles(HOME, { ".cursor/skills/a/SKILL.md": skill("a", "Moved."), ".cursor/skills/c/SKILL.md": skill("c") });
  const report = await capabilities.sync({ apply: true });
  expect(statuses(report)).toEqual({ "installed-a": "update+", "installed-b": "removed", "installed-c": "new+" });
  expect(report.sources[0].items[1].detail).toContain("Your overrides/");
});

describe("definitions", () => {
  test.each([
    [{ id: "other" }, 'id must be "s"'],
    [{ type: "svn" }, "type"],
    [{ repository: "../etc" }, "must be owner/name"],
    [{ ref: "--upload-pack=x" }, "must be a branch"],
    [{ namespace: "Local" }, "kept for your own"],
    [{ roots: ["../x"] }, "must not hold .."],
    [{ includes: ["a"] }, 'Write "include"'],
    [{ branch: "dev" }, 'Write "ref"'],
  ])("%j is refused with its cause", (fault, cause) => {
    const { root } = capabilitiesWith({ "sources/s.json": { id: "s", type: "github", repository: "a/b", ...fault } });
    expect(readSources(root)).toEqual({ sources: [], broken: [{ id: "s", error: expect.stringContaining(cause) }] });
  });

  test("a BOM, comments and trailing commas are fine", () => {
    const { root } = capabilitiesWith({
      "sources/s.json": '\ufeff{ // mine\r\n"id": "s", "type": "github", "repository": "a/b",}',
    });
    expect(readSources(root).sources).toMatchObject([{ update: "review", maxFileBytes: 524_288, maxFiles: 200 }]);
  });

  test("an address becomes the source that it means, and is declared once", () => {
    const cwd = scratch({ "plain/a/SKILL.md": "A" });
    repository({ "a/SKILL.md": "A" }, join(cwd, "repo"));
    expect(sourceAt("plain", cwd)).toEqual({ id: "plain", type: "folder", paths: [join(cwd, "plain")] });
    expect(sourceAt("./repo", cwd)).toEqual({ id: "repo", type: "git", url: join(cwd, "repo") });
    expect(sourceAt("git@host.test:team/kit.git", cwd)).toMatchObject({ id: "kit", type: "git" });
    const page = sourceAt("https://github.com/acme/kit/tree/v2/skills/ui", cwd);
    expect(page).toEqual({ id: "acme-kit", type: "github", repository: "acme/kit", ref: "v2", roots: ["skills/ui"] });
    expect(() => sourceAt("./missing", cwd)).toThrow("There is nothing at");
    expect(() => sourceAt("https://me:made-up@host.test/kit", cwd)).toThrow("Give https://host.test/kit,");
    expect(JSON.parse(readFileSync(declareSource(cwd, page), "utf8"))).toEqual({ schemaVersion: 1, ...page });
    expect(() => declareSource(cwd, page)).toThrow("exists");
  });
});

test("a folder offers a capability that has only an mcp.json, but not an editor's own", async () => {
  const folder = scratch({ "db/mcp.json": '{"url": "env:DB_URL"}', ".vscode/mcp.json": '{"servers": {}}' });
  const capabilities = capabilitiesWith({ "sources/mine.json": { id: "mine", type: "folder", paths: [folder] } });
  expect(statuses(await capabilities.sync({ apply: true }))).toEqual({ "mine-db": "new+" });
});
