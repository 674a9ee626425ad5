import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { capabilitiesWith, skill } from "../catalog.fixture.ts";
import { loadCapability } from "../reading/load.ts";

const task = "Build a landing page with a pricing table";
const SKILLS = {
  landing: "Build a landing page with a pricing table that converts.",
  pages: "Build a landing page or any other page, with a pricing table or a form.",
  palettes: "Colours that go together.",
  backups: "Restore a database from last night's dump.",
};

function shelfOf(cards = {}, bodies = {}) {
  const skills = Object.entries(SKILLS).map(([id, about]) => [
    `capabilities/local/${id}/SKILL.md`,
    skill(id, about, bodies[id] ?? "Steps."),
  ]);
  const routing = Object.entries(cards).map(([id, card]) => [
    `capabilities/local/${id}/ROUTING.json`,
    { schemaVersion: 1, role: "specialist", ...card },
  ]);
  return capabilitiesWith(Object.fromEntries([...skills, ...routing]));
}
const picks = ({ primary, supporting }) => [primary, ...supporting].map((pick) => pick?.id);

test("without cards the best match leads, a close one supports, and the rest stay out", async () => {
  const resolution = await shelfOf().resolve({ task });
  const characters = skill("landing", SKILLS.landing, "Steps.").length;
  expect(picks(resolution)).toEqual(["landing", "pages"]);
  expect(resolution.primary).toEqual({
    id: "landing",
    reasonCodes: ["lexical-match"],
    entrypoints: [{ path: "SKILL.md", characters }],
    reviewStatus: "local",
  });
  expect(picks(await shelfOf().resolve({ task, maxCapabilities: 0 }))).toEqual(["landing"]);
});

test("a task that nothing fits gets nothing, even with a word in common", async () => {
  expect(await shelfOf().resolve({ task: "Book a table for dinner at an Italian restaurant tomorrow" })).toEqual({
    primary: null,
    supporting: [],
    conflicts: [],
    budget: { unit: "characters", maximum: 8000, estimated: 0 },
    confidence: "insufficient",
  });
});

test("useWhen counts from half its words, even with no other match; avoidWhen takes a match out", async () => {
  const capabilities = shelfOf({
    palettes: { useWhen: ["rebrand the old website logo"] },
    landing: { avoidWhen: ["pricing table"] },
  });
  expect(await capabilities.resolve({ task: "rebrand our logo" })).toMatchObject({
    primary: { id: "palettes", reasonCodes: ["routing-use-when"] },
    confidence: "high",
  });
  expect((await capabilities.resolve({ task: "rebrand the company" })).primary).toBeNull();
  expect(picks(await capabilities.resolve({ task }))).toEqual(["pages"]);
});

test("the task mode and the role decide between close matches", async () => {
  const capabilities = shelfOf({ landing: { taskModes: ["create"] }, pages: { taskModes: ["audit"] } });
  expect((await capabilities.resolve({ task, taskMode: "audit" })).primary).toMatchObject({
    id: "pages",
    reasonCodes: ["lexical-match", "task-mode-match"],
  });
  expect((await capabilities.resolve({ task, taskMode: "fix" })).confidence).toBe("low");
  expect(picks(await shelfOf({ landing: { role: "resource" }, pages: {} }).resolve({ task }))).toEqual([
    "pages",
    "landing",
  ]);
});

test("a conflict declared by either side keeps two apart, and a complement comes along", async () => {
  const cards = { landing: { complements: ["palettes", "ghost"] }, pages: { conflictsWith: ["landing"] } };
  expect(await shelfOf(cards).resolve({ task })).toMatchObject({
    primary: { id: "landing" },
    supporting: [{ id: "palettes", reasonCodes: ["primary-complement"] }],
    conflicts: [{ ids: ["landing", "pages"], reason: "routing-conflict" }],
  });
});

test("the project's context adds its words", async () => {
  const request = {
    task: "It broke",
    projectContext: { stack: ["database"], last: { dump: true } },
    profile: "restore",
  };
  expect(picks(await shelfOf().resolve(request))).toEqual(["backups"]);
});

test("at any budget, what the entrypoints load fits it and has the size that was promised", async () => {
  const section = (title, lines) => `## ${title}\n\n${"Some filler to read.\n".repeat(lines)}\n`;
  const sections = [
    section("History", 300),
    section("Example", 5),
    section("Pricing table", 20),
    section("Example", 9),
    section("Landing", 200),
  ];
  const capabilities = shelfOf(
    {},
    { landing: `# Guide\n\n${sections.join("")}`, pages: "No headings here. ".repeat(900) },
  );
  expect((await capabilities.resolve({ task, maxCharacters: 1 })).primary.entrypoints).toMatchObject([
    { heading: "Pricing table" },
  ]);
  const holds = async (maxCharacters) => {
    const { primary, supporting, budget } = await capabilities.resolve({ task, maxCharacters });
    const loaded = [primary, ...supporting].flatMap(({ id, entrypoints }) =>
      entrypoints.map((entry) =>
        loadCapability(capabilities.catalog.get(id), entry).replace(/\n\[Characters .*\]$/, ""),
      ),
    );
    expect(loaded.join("").length).toBeLessThanOrEqual(budget.estimated);
    expect(loaded.join("").length).toBeGreaterThan(budget.estimated * 0.9);
    expect(budget.estimated).toBeLessThanOrEqual(Math.min(Math.max(maxCharacters, 1000), 50_000));
  };
  await fc.assert(fc.asyncProperty(fc.integer({ min: 0, max: 60_000 }), holds), { seed: 8, numRuns: 25 });
});

test("context that no skill mentions does not cost the task its skill", async () => {
  await using capabilities = capabilitiesWith({
    "capabilities/local/forms/SKILL.md": skill("forms", "Fills in PDF forms."),
  });
  const projectContext = { stack: ["svelte", "postgres", "tailwind", "vitest"], host: "kubernetes" };
  expect((await capabilities.resolve({ task: "Fill in a PDF form", projectContext })).primary?.id).toBe("forms");
  expect((await capabilities.resolve({ task: "Bake a rye loaf", projectContext })).primary).toBeNull();
});

test("a task of common words alone is not routed to a skill that happens to hold them", async () => {
  const mail = skill("mail", "Read, search and send email.", "Read a message. Attach a file to a draft.");
  const capabilities = capabilitiesWith({ "capabilities/local/mail/SKILL.md": mail });
  expect(await capabilities.resolve({ task: "read a file" })).toMatchObject({
    primary: null,
    confidence: "insufficient",
  });
  expect((await capabilities.resolve({ task: "read my email" })).primary.id).toBe("mail");
  capabilities.write({ "capabilities/local/files/SKILL.md": skill("files", "Read a file of any format.") });
  expect((await capabilities.resolve({ task: "read a file" })).primary.id).toBe("files");
});
