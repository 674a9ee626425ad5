import { describe, expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { forTerminal } from "@librarian/base/terminal-text";
import { scratch, snapshot } from "../../../../test/support/scratch.ts";
import { capabilitiesFrom, capabilitiesWith, repository, skill, statuses } from "../catalog.fixture.ts";
import { loadCapability } from "../reading/load.ts";
import { sourceHealth } from "./health.ts";
import { describeHealth, describeSync } from "./report-text.ts";

const two = { "skills/alpha/SKILL.md": skill("alpha"), "skills/beta/SKILL.md": skill("beta") };
const alpha = "capabilities/pack/alpha";
const read = (capabilities, path) => readFileSync(join(capabilities.root, path), "utf8");
const health = (capabilities) => sourceHealth(capabilities.options, capabilities.catalog.all({ fresh: true }));

describe("importing", () => {
  test("a report changes nothing; applying imports with provenance; a second run has nothing to do", async () => {
    const mit = "MIT License\n\nPermission is hereby granted, free of\ncharge, to any person";
    const { capabilities, repo } = capabilitiesFrom({
      ...two,
      LICENSE: mit,
      "skills/alpha/scripts/run.py": "print(1)\n",
    });
    const before = snapshot(capabilities.root);
    expect(statuses(await capabilities.sync())).toEqual({ "pack-alpha": "new", "pack-beta": "new" });
    expect(snapshot(capabilities.root)).toEqual(before);

    expect(statuses(await capabilities.sync({ apply: true }))).toEqual({ "pack-alpha": "new+", "pack-beta": "new+" });
    const blob = (path) => `${path}:${repo.git(["rev-parse", `HEAD:skills/alpha/${path}`])}`;
    const lines = [blob("scripts/run.py"), blob("SKILL.md")].join("\n");
    expect(JSON.parse(read(capabilities, `${alpha}/SOURCE.json`))).toMatchObject({
      sourceId: "pack",
      path: "skills/alpha",
      revision: { kind: "git-commit", value: repo.git(["rev-parse", "HEAD"]) },
      contentHash: `sha256:${createHash("sha256").update(lines).digest("hex")}`,
      license: { spdxId: "MIT", noticePath: "LICENSE" },
      skillKind: "executable",
      skillTraits: ["scripts"],
      capability: "pack-alpha",
    });
    const after = snapshot(capabilities.root);
    repo.commit({ "README.md": "Unrelated." });
    expect(statuses(await capabilities.sync({ apply: true }))).toEqual({
      "pack-alpha": "unchanged",
      "pack-beta": "unchanged",
    });
    expect(snapshot(capabilities.root)).toEqual(after);
  });

  test("roots, include, exclude and namespace choose what comes; a nested skill is its own", async () => {
    const files = {
      ...two,
      "skills/alpha/inner/SKILL.md": skill("inner"),
      "skills-old/gamma/SKILL.md": skill("gamma"),
    };
    const source = {
      roots: ["./skills/"],
      namespace: "My Kit",
      include: ["alpha", "inner", "beta", "gamma"],
      exclude: ["Beta"],
    };
    const { capabilities } = capabilitiesFrom(files, source);
    const report = await capabilities.sync({ apply: true });
    expect(capabilities.ids()).toEqual(["my-kit-alpha", "my-kit-inner"]);
    expect(capabilities.catalog.get("my-kit-alpha").files.map(({ path }) => path)).toEqual(["SKILL.md"]);
    expect(report.sources[0].warnings[0]).toContain("gamma");
  });

  test("a skill at the top, an MCP-only capability, but not an editor's mcp.json", async () => {
    const top = capabilitiesFrom({ "SKILL.md": skill("pack"), "references/a.md": "A" }).capabilities;
    await top.sync({ apply: true });
    expect(top.catalog.get("pack").files).toHaveLength(2);
    const { capabilities } = capabilitiesFrom({
      "db/mcp.json": '{"headers": {"a": "env:A"}, "type": "mcp-remote", "url": "env:DB_URL"}',
      ".vscode/mcp.json": '{"servers": {"x": {"url": "env:X"}}}',
    });
    await capabilities.sync({ apply: true });
    expect(capabilities.catalog.all({ fresh: true })).toMatchObject([{ id: "pack-db", components: ["mcp"] }]);
  });

  test("a branch, a tag and a commit can each be pinned", async () => {
    const repo = repository(two);
    const first = repo.git(["rev-parse", "HEAD"]);
    repo.git(["tag", "--annotate", "--message", "One", "v1"]);
    repo.git(["branch", "stable"]);
    repo.commit({ "skills/gamma/SKILL.md": skill("gamma") });
    for (const ref of ["stable", "v1", first]) {
      const report = await capabilitiesWith({
        "sources/s.json": { id: "s", type: "git", url: repo.folder, ref },
      }).sync();
      expect(report.sources[0]).toMatchObject({ revision: first, items: [{}, {}] });
    }
  });

  test("bytes arrive exactly; binaries and files over the limits are listed, not fetched", async () => {
    const text = Buffer.from("caf\xe9\r\nno final newline", "latin1");
    const files = {
      "a/SKILL.md": skill("a"),
      "a/références/日本 語.md": text,
      "a/logo.png": "x",
      "a/blob": Buffer.from([1, 0, 0, 0, 2]),
      "a/big.txt": "x".repeat(501),
      "a/z.txt": "z",
      ".gitattributes": "*.md export-ignore ident",
      "huge/SKILL.md": "x".repeat(501),
    };
    const { capabilities } = capabilitiesFrom(files, { maxFileBytes: 500, maxFiles: 3 });
    const report = await capabilities.sync({ apply: true });
    expect(readFileSync(join(capabilities.root, "capabilities/pack/a/upstream/références/日本 語.md"))).toEqual(text);
    const skipped = Object.fromEntries(report.sources[0].items[0].skipped.map(({ path, reason }) => [path, reason]));
    expect(skipped).toEqual({
      "logo.png": "binary",
      blob: "binary",
      "big.txt": "too-large",
      "z.txt": "too-many-files",
    });
    expect(report.sources[0].items[1]).toMatchObject({
      status: "failed",
      detail: expect.stringContaining("maxFileBytes"),
    });
    expect(report.ok).toBe(false);

    const withBinaries = capabilitiesFrom(files, { downloadBinaries: true }).capabilities;
    await withBinaries.sync({ apply: true });
    expect(readFileSync(join(withBinaries.root, "capabilities/pack/a/upstream/blob"))).toEqual(files["a/blob"]);
  });

  test("two syncs at once import each capability once", async () => {
    const { capabilities } = capabilitiesFrom(two);
    const reports = await Promise.all([capabilities.sync({ apply: true }), capabilities.sync({ apply: true })]);
    expect(reports.map((report) => statuses(report)["pack-alpha"]).sort()).toEqual(["new+", "unchanged"]);
  });
});

describe("imported content is data", () => {
  test("symlinks are not followed, scripts cannot run, and a shipped review counts for nothing", async () => {
    const outside = scratch({ "private.md": "private words" });
    const { capabilities, repo } = capabilitiesFrom({
      ...two,
      "skills/alpha/run.sh": "#!/bin/sh\n",
      "skills/alpha/REVIEW.json": "{}",
    });
    symlinkSync(join(outside, "private.md"), join(repo.folder, "skills/alpha/link.md"));
    symlinkSync(outside, join(repo.folder, "skills/alpha/references"));
    chmodSync(join(repo.folder, "skills/alpha/run.sh"), 0o755);
    repo.commit();
    expect(describeSync(await capabilities.sync({ apply: true }))).toContain("link.md (symlink), references (symlink)");
    const capability = capabilities.catalog.get("pack-alpha");
    expect(capability.files.map(({ path }) => path)).toEqual(["SKILL.md", "run.sh"]);
    expect(capability.review).toBe("unreviewed");
    expect(statSync(join(capabilities.root, alpha, "upstream/run.sh")).mode & 0o111).toBe(0);
  });

  test("a linked SKILL.md is followed, and a link that leads nowhere is named in a warning", async () => {
    const { capabilities, repo } = capabilitiesFrom({
      ...two,
      "docs/gamma.md": skill("gamma"),
      "skills/gamma/notes.md": "Notes",
    });
    symlinkSync("../../docs/gamma.md", join(repo.folder, "skills/gamma/SKILL.md"));
    symlinkSync("../../elsewhere", join(repo.folder, "skills/delta"));
    symlinkSync("skills/alpha", join(repo.folder, "alpha"));
    symlinkSync("docs/gamma.md", join(repo.folder, "README.md"));
    repo.commit();
    expect((await capabilities.sync()).sources[0].warnings).toEqual([
      expect.stringContaining("Not followed: skills/delta (symlink)."),
    ]);
  });

  test("a tree with .. or control characters in a name writes nothing outside, and prints harmlessly", async () => {
    const { capabilities, repo } = capabilitiesFrom(two);
    const blob = repo.git(["rev-parse", "HEAD:skills/alpha/SKILL.md"]);
    const tree = (...entries) => repo.git(["mktree", "-z"], entries.map((entry) => `${entry}\0`).join(""));
    const up = `040000 tree ${tree(`100644 blob ${blob}\tescaped.md`)}\t..`;
    const folder = tree(`100644 blob ${blob}\tSKILL.md`, `100644 blob ${blob}\t\x1b[2J.md`, up);
    repo.git(["update-ref", "HEAD", repo.git(["commit-tree", "-m", "Odd", tree(`040000 tree ${folder}\talpha`)])]);
    const text = describeSync(await capabilities.sync({ apply: true }));
    expect(text).toContain("../escaped.md (unsafe-path)");
    expect(forTerminal(text)).not.toContain("\x1b");
    expect(Object.keys(snapshot(capabilities.root))).toEqual([
      `/${alpha}/SOURCE.json`,
      `/${alpha}/upstream/SKILL.md`,
      "/sources/pack.json",
    ]);
  });
});

describe("updates", () => {
  const changed = async (update) => {
    const { capabilities, repo } = capabilitiesFrom({ ...two, "skills/alpha/old.md": "Old" }, { update });
    await capabilities.sync({ apply: true, targets: ["pack"] });
    rmSync(join(repo.folder, "skills/alpha/old.md"));
    const next = (name) => [`skills/${name}/SKILL.md`, skill(name, "Second edition.")];
    repo.commit(Object.fromEntries(["alpha", "beta", "gamma"].map(next)));
    return capabilities;
  };

  test.each([
    ["auto", ["update+", "update+", "new+"]],
    ["review", ["update", "update", "new+"]],
    ["manual", ["update", "update", "new"]],
  ])("a bare --apply under the policy %s", async (update, expected) => {
    const capabilities = await changed(update);
    expect(Object.values(statuses(await capabilities.sync({ apply: true })))).toEqual(expected);
    expect(capabilities.catalog.get("pack-alpha").description).toBe(
      update === "auto" ? "Second edition." : "All about alpha.",
    );
  });

  test("naming a capability accepts it alone; naming the source accepts the rest", async () => {
    const capabilities = await changed("manual");
    const report = await capabilities.sync({ apply: true, targets: ["pack-alpha"] });
    expect(Object.values(statuses(report))).toEqual(["update+", "update", "new"]);
    expect(report.sources[0].items[0].changes).toEqual({ added: [], changed: ["SKILL.md"], removed: ["old.md"] });
    expect(existsSync(join(capabilities.root, alpha, "upstream/old.md"))).toBe(false);
    expect(Object.values(statuses(await capabilities.sync({ apply: true, targets: ["pack"] })))).toEqual([
      "unchanged",
      "update+",
      "new+",
    ]);
    await expect(capabilities.sync({ apply: true, targets: ["nope"] })).rejects.toThrow('No source has the id "nope"');
  });

  test("overrides, the review and the routing card stay as they are", async () => {
    const capabilities = await changed("auto");
    capabilities.write({
      [`${alpha}/overrides/SKILL.md`]: skill("alpha", "Mine."),
      [`${alpha}/ROUTING.json`]: { schemaVersion: 1, role: "specialist" },
      "capabilities/pack/beta/overrides/SKILL.md": skill("beta", "Second edition."),
    });
    capabilities.review("pack-alpha");
    const own = () =>
      Object.entries(snapshot(capabilities.root)).filter(([path]) => /overrides|REVIEW|ROUTING/.test(path));
    const before = own();
    const { items } = (await capabilities.sync({ apply: true })).sources[0];
    expect(items.map(({ overrides }) => overrides?.[0].state)).toEqual(["divergent", "identical", undefined]);
    expect(own()).toEqual(before);
    expect(capabilities.catalog.get("pack-alpha")).toMatchObject({ description: "Mine.", review: "review-required" });
  });

  test("an edit made in upstream/ holds the update back, and is kept when the user insists", async () => {
    const capabilities = await changed("auto");
    capabilities.write({ [`${alpha}/upstream/notes.md`]: "My notes." });
    expect(statuses(await capabilities.sync({ apply: true }))["pack-alpha"]).toBe("update");
    const [{ detail }] = (await capabilities.sync({ apply: true, targets: ["pack/alpha"] })).sources[0].items;
    expect(read(capabilities, `${/Kept in (.*)\.$/.exec(detail)[1]}/notes.md`)).toBe("My notes.");
    expect(loadCapability(capabilities.catalog.get("pack-alpha"))).not.toContain("My notes.");
  });

  test("a sync that was cut short at any step is finished by the next", async () => {
    const { capabilities } = capabilitiesFrom(two);
    await capabilities.sync({ apply: true });
    const files = () => Object.entries(snapshot(capabilities.root)).filter(([path]) => !path.endsWith("SOURCE.json"));
    const whole = files();
    capabilities.write({ [`${alpha}/.incoming/new/half.md`]: "Half" });
    rmSync(join(capabilities.root, alpha, "upstream"), { recursive: true });
    rmSync(join(capabilities.root, "capabilities/pack/beta/SOURCE.json"));
    expect(statuses(await capabilities.sync({ apply: true }))).toEqual({
      "pack-alpha": "edited+",
      "pack-beta": "new+",
    });
    expect(files()).toEqual(whole);
  });
});

describe("nothing is deleted", () => {
  test("removed and renamed capabilities are reported and stay", async () => {
    const body = "Steps that stay the same.";
    const { capabilities, repo } = capabilitiesFrom(
      { ...two, "skills/alpha/SKILL.md": skill("alpha", "A.", body) },
      { update: "auto" },
    );
    await capabilities.sync({ apply: true });
    rmSync(join(repo.folder, "skills"), { recursive: true });
    repo.commit({ "skills/omega/SKILL.md": skill("omega", "A.", body) });
    const report = await capabilities.sync({ apply: true });
    expect(statuses(report)).toEqual({ "pack-alpha": "renamed", "pack-beta": "removed", "pack-omega": "new+" });
    expect(describeSync(report)).toContain("It is now pack-omega.");
    expect(capabilities.ids()).toEqual(["pack-alpha", "pack-beta", "pack-omega"]);
  });

  test("an id that a local capability, another source or another folder has is a collision", async () => {
    const { capabilities, repo } = capabilitiesFrom({
      ...two,
      ".claude/skills/beta/SKILL.md": skill("beta", "A copy."),
    });
    capabilities.write({
      "capabilities/local/pack-alpha/SKILL.md": skill("mine"),
      "sources/twin.json": { id: "twin", type: "git", url: repo.folder, roots: ["skills"] },
    });
    const { sources } = await capabilities.sync({ apply: true });
    expect(sources.map(({ items }) => items.map(({ status }) => status))).toEqual([
      ["collision", "new", "collision"],
      ["collision", "collision"],
    ]);
    expect(capabilities.catalog.all({ fresh: true }).map(({ description }) => description)).toEqual([
      "All about mine.",
      "All about beta.",
    ]);
    expect((await capabilities.sync({ apply: true, targets: ["pack-alpha"] })).ok).toBe(false);
  });

  test("an equal copy is no collision, and a different one does not fail the name that was accepted", async () => {
    const copies = { ".claude/skills/alpha/SKILL.md": skill("alpha"), ".claude/skills/beta/SKILL.md": skill("other") };
    const { capabilities } = capabilitiesFrom({ ...two, ...copies });
    const { ok, sources } = await capabilities.sync({ apply: true, targets: ["pack-beta"] });
    expect(sources[0].items).toMatchObject([
      { id: "pack-alpha", status: "new" },
      { id: "pack-beta", applied: true },
      { id: "pack-beta", status: "collision", detail: expect.stringContaining("`roots`") },
    ]);
    expect(ok).toBe(true);
  });

  test("imports outlive their source's file, and follow it to a new name", async () => {
    const { capabilities, repo } = capabilitiesFrom(two);
    await capabilities.sync({ apply: true });
    rmSync(join(capabilities.root, "sources/pack.json"));
    expect((await capabilities.sync({ apply: true })).orphans).toEqual(["pack-alpha", "pack-beta"]);
    capabilities.write({ "sources/kit.json": { id: "kit", type: "git", url: repo.folder } });
    expect((await capabilities.sync({ apply: true, targets: ["kit"] })).orphans).toEqual([]);
    expect(capabilities.catalog.get("pack-alpha").provenance.sourceId).toBe("kit");
  });
});

test("health: every check is recorded, a failure spoils no other source, and a targeted check keeps the rest", async () => {
  const { capabilities, repo } = capabilitiesFrom(two);
  const other = repository({ "x/SKILL.md": skill("x") }, join(scratch(), "other"));
  capabilities.write({
    "sources/other.json": { id: "other", type: "git", url: other.folder },
    "sources/zbad.json": "{\n  id: 1",
  });
  expect(health(capabilities).map(({ status }) => status)).toEqual(["unchecked", "unchecked", "error"]);
  await capabilities.sync();
  await capabilities.sync({ apply: true, targets: ["pack"] });
  const revision = repo.git(["rev-parse", "HEAD"]);
  expect(health(capabilities)).toMatchObject([
    { id: "other", status: "pending", capabilities: 0, pending: [{ id: "other-x", status: "new" }] },
    { id: "pack", status: "current", capabilities: 2, localRevisions: [revision], availableRevision: revision },
    { id: "zbad", errors: [expect.stringContaining("zbad.json, line 2")] },
  ]);

  renameSync(repo.folder, `${repo.folder}-moved`);
  const report = await capabilities.sync({ apply: true });
  expect([report.ok, statuses(report)]).toEqual([false, { "other-x": "new+" }]);
  expect(health(capabilities)[1]).toMatchObject({ status: "error", capabilities: 2, availableRevision: revision });
  expect(describeHealth(health(capabilities))).toContain("There is no Git repository at that address");
});
