import { describe, expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { eventually, scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { capabilitiesFrom, capabilitiesWith, skill } from "../catalog.fixture.ts";
import { capabilityChecks } from "../doctor.ts";
import { hasCapabilities, hasUpstreams } from "./folders.ts";
import { capabilityId } from "./id.ts";
import { attest, hashOnDisk } from "./review.ts";

test.each([
  ["local", "landing-page", "landing-page"],
  ["ui-skills", "improve-ui", "ui-skills-improve-ui"],
  ["ponytail", "ponytail-review", "ponytail-review"],
  ["ponytail", "ponytail", "ponytail"],
  ["pony", "ponytail", "pony-ponytail"],
  ["Mon Équipe", "_Café__crème!", "mon-equipe-cafe-creme"],
  ["n", "x".repeat(70), `n-${"x".repeat(64)}`],
])("%s/%s has the id %s", (namespace, slug, id) => {
  expect(capabilityId(namespace, slug)).toBe(id);
});

test("names with no Latin letter get ids of their own", () => {
  const ids = ["日本語", "한국어"].map((slug) => capabilityId("local", slug));
  expect(ids).toEqual([expect.stringMatching(/^skill-\w{8}$/), expect.not.stringMatching(ids[0])]);
});

test("presence needs a component, in any layer", () => {
  const presence = (path) => [hasCapabilities, hasUpstreams].map((has) => has(scratch({ [path]: "" })));
  expect(hasCapabilities(join(scratch(), "none"))).toBe(false);
  expect(presence("capabilities/local/a/notes.md")).toEqual([false, false]);
  expect(presence("capabilities/pack/a/upstream/SKILL.md")).toEqual([true, false]);
  expect(presence("capabilities/local/a/mcp.json")).toEqual([true, true]);
});

describe("SKILL.md as people write it", () => {
  const plain = "---\nname: Café\ndescription: Brews it.\ntags: [a, b]\n---\n# Café\n";
  test.each([
    ["CRLF and a BOM", `\ufeff${plain.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${plain}`, "utf16le")],
    ["Latin-1", Buffer.from(plain, "latin1")],
    ["a folded description and capitals", "---\nName: Café\nDescription: >\n  Brews\n  it.\nTags: a, b\n---\n"],
    ["tags under metadata", "---\nname: Café\nmetadata:\n  tags: a, b\n---\n# Title\n\nBrews it.\n"],
    ["broken YAML", "---\nname: Café\ndescription: Brews it.\nwhen: now: or never\ntags: [a, b]\n---\n"],
  ])("%s", (_, content) => {
    const capability = capabilitiesWith({ "capabilities/local/c/SKILL.md": content }).catalog.get("c");
    expect(capability).toMatchObject({ name: "Café", description: "Brews it.", tags: ["a", "b"] });
  });
});

test("lists follow the disk, and one capability is never read from memory", async () => {
  const { catalog, root } = capabilitiesWith({ "capabilities/local/a/SKILL.md": skill("a") });
  writeFiles(root, { "capabilities/local/a/SKILL.md": skill("a", "Edited.") });
  expect(catalog.get("local/a").description).toBe("Edited.");
  writeFiles(root, { "capabilities/local/big-b/SKILL.md": skill("b") });
  await eventually(() => catalog.all().length === 2);
  expect(() => catalog.get("big")).toThrow("Similar ids: big-b.");
});

test("a linked capability folder works, but no link leads out of a capability, and no .env is served", () => {
  const outside = scratch({ "mine/SKILL.md": skill("mine"), "mine/.env": "KEY=made-up", "private.md": "private" });
  const capabilities = capabilitiesWith();
  mkdirSync(join(capabilities.root, "capabilities/local"), { recursive: true });
  symlinkSync(join(outside, "mine"), join(capabilities.root, "capabilities/local/mine"));
  const links = { "alias.md": "SKILL.md", "out.md": "../private.md", "key.md": ".env", up: "..", loop: "loop" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(outside, "mine", name));
  const { files, problems } = capabilities.catalog.get("mine");
  expect(files.map(({ path }) => path)).toEqual(["SKILL.md", "alias.md"]);
  expect(problems).toHaveLength(4);
});

test("doctor names each fault, and none of them hides the rest of the catalog", async () => {
  const capabilities = capabilitiesWith({
    "capabilities/local/x-a/SKILL.md": skill("mine"),
    "capabilities/local/x-a/ROUTING.json": { schemaVersion: 1, role: "specialist", complements: ["x-a", "ghost"] },
    "capabilities/x/a/SKILL.md": skill("theirs"),
    "capabilities/local/b/SKILL.md": skill("b"),
    "capabilities/local/b/ROUTING.json": { schemaVersion: 2, role: "specialist" },
    "capabilities/local/c/skill.txt": "",
    "capabilities/flat/SKILL.md": skill("flat"),
    "capabilities/x/d/SOURCE.json": "{",
    "capabilities/x/d/upstream/SKILL.md": skill("d"),
    "capabilities/local/e/mcp.json": { url: "env:E_URL" },
  });
  expect(capabilities.ids()).toEqual(["b", "e", "x-a", "x-d"]);
  expect(capabilities.catalog.get("x-a").name).toBe("mine");
  expect(capabilities.catalog.get("x-d").review).toBe("unreviewed");
  const warnings = JSON.stringify((await capabilityChecks(capabilities)).filter(({ status }) => status === "warn"));
  const faults = ["names itself", "ghost", "has the same id", "schemaVersion", "no SKILL.md", "lacks a namespace"];
  for (const fault of [...faults, "SOURCE.json, line 1", "Set E_URL"]) expect(warnings).toContain(fault);
});

describe("review", () => {
  const folder = "capabilities/pack/a";
  const reviewed = async () => {
    const { capabilities } = capabilitiesFrom({ "a/SKILL.md": skill("a"), "a/notes.md": "Be kind." });
    await capabilities.sync({ apply: true });
    expect(capabilities.catalog.get("pack-a").review).toBe("unreviewed");
    capabilities.review("pack-a");
    expect(capabilities.catalog.get("pack-a").review).toBe("reviewed");
    return capabilities;
  };

  test("any change to the bytes on disk asks for another, and undoing it does not", async () => {
    const capabilities = await reviewed();
    const at = (path) => join(capabilities.root, folder, path);
    const state = () => capabilities.catalog.get("pack-a").review;
    const { mtime } = statSync(at("upstream/notes.md"));
    writeFiles(at("upstream"), { "notes.md": "Be rude." });
    utimesSync(at("upstream/notes.md"), mtime, mtime);
    expect(state()).toBe("review-required");
    rmSync(at("upstream/notes.md"));
    expect(state()).toBe("review-required");
    writeFiles(at("upstream"), { "notes.md": "Be kind." });
    expect(state()).toBe("reviewed");
    for (const added of ["upstream/more.md", "overrides/more.md"]) {
      writeFiles(at(""), { [added]: "More." });
      expect(state()).toBe("review-required");
      rmSync(at(added));
    }
    expect(state()).toBe("reviewed");
  });

  test("it attests what was shown, or nothing", async () => {
    const capabilities = await reviewed();
    const shown = hashOnDisk(capabilities.catalog.get("pack-a"));
    expect(shown).toBe(capabilities.catalog.get("pack-a").provenance.contentHash);
    rmSync(join(capabilities.root, folder, "REVIEW.json"));
    capabilities.write({ [`${folder}/upstream/notes.md`]: "Swapped.", "capabilities/local/mine/SKILL.md": "Mine" });
    expect(() => attest(capabilities.catalog.get("pack-a"), "Tester", shown)).toThrow("Read them again");
    expect(existsSync(join(capabilities.root, folder, "REVIEW.json"))).toBe(false);
    expect(() => capabilities.review("mine")).toThrow("needs no review");
  });
});

test("a catalog in MCPIMP's format opens as it is: reviewed, up to date and not written to", async () => {
  const { capabilities, repo } = capabilitiesFrom({ "skills/ui/SKILL.md": skill("ui"), "skills/ui/logo.png": "PNG" });
  const sha = (path) => repo.git(["rev-parse", `HEAD:skills/ui/${path}`]);
  const lines = `logo.png:${sha("logo.png")}\nSKILL.md:${sha("SKILL.md")}`;
  const contentHash = `sha256:${createHash("sha256").update(lines).digest("hex")}`;
  const folder = "capabilities/pack/improve-ui";
  capabilities.write({
    [`${folder}/upstream/SKILL.md`]: readFileSync(join(repo.folder, "skills/ui/SKILL.md")),
    [`${folder}/SOURCE.json`]: {
      type: "github",
      sourceId: "pack",
      repository: repo.folder,
      path: "skills/ui",
      contentHash,
      license: { spdxId: "MIT", name: "MIT License", url: null },
      skippedAssets: [{ path: "logo.png", bytes: 3, reason: "binary", sha: sha("logo.png") }],
      files: [{ path: "SKILL.md", bytes: 60, binary: false, sha: sha("SKILL.md") }],
    },
    [`${folder}/REVIEW.json`]: {
      schemaVersion: 1,
      status: "reviewed",
      reviewedContentHash: contentHash,
      reviewedAt: "2026-08-01",
      reviewedBy: "Tester",
    },
  });
  const before = snapshot(capabilities.root);
  expect(capabilities.catalog.get("pack-improve-ui")).toMatchObject({
    review: "reviewed",
    problems: [],
    files: [{ path: "SKILL.md" }],
  });
  expect(await capabilities.search({ query: "ui" })).toStartWith("1. pack-improve-ui\n");
  expect((await capabilities.sync({ apply: true })).sources[0].items).toMatchObject([
    { id: "pack-improve-ui", status: "unchanged" },
  ]);
  expect(snapshot(capabilities.root)).toEqual(before);
});
