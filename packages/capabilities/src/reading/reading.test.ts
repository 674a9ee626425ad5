import { describe, expect, test } from "bun:test";
import { capabilitiesFrom, capabilitiesWith, skill } from "../catalog.fixture.ts";
import { capabilityInfo, listCapabilities } from "./info.ts";
import { loadCapability } from "./load.ts";
import { listResources, readResource } from "./resources.ts";

const workflow = `## Workflow

Check the contrast with \`scripts/check.py\`, then read [the palette](references/my%20palette.md#dark).
Not https://example.test/agents/helper.md, /agents/helper.md, ../other/SKILL.md or missing.md.

\`\`\`sh
# not a heading
\`\`\`

### Example

First example.

`;
const body = `# Design\n\n${workflow}## Deploy\n\nShip it.\n\n### Example\n\nSecond example.\n\n### Example\n\nThird example.\n`;
const logo = Buffer.from([0x89, 0x50, 0, 0xff]);
const capabilities = capabilitiesWith({
  "capabilities/local/design/SKILL.md": skill("design", "Designs pages.", body),
  "capabilities/local/design/references/my palette.md": Buffer.from("# Palette\n\nCafé brown.\n", "latin1"),
  "capabilities/local/design/scripts/check.py": "# comment\nprint('ok')\n",
  "capabilities/local/design/agents/helper.md": "Helper.",
  "capabilities/local/design/assets/logo.png": logo,
  "capabilities/local/design/ROUTING.json": { schemaVersion: 1, role: "specialist" },
  "capabilities/local/other/SKILL.md": skill("other"),
});
const design = capabilities.catalog.get("design");
const load = (request) => loadCapability(design, request);

describe("load", () => {
  test("a heading brings its subsections and nothing else, in any case or spelling", () => {
    for (const heading of ["Workflow", "workflow", "## Workflow", "Design > Workflow"]) {
      expect(load({ path: "SKILL.md", heading })).toBe(workflow);
    }
  });

  test("a repeated heading means its first, and the outline names the others", async () => {
    const outline = await capabilityInfo(design, { path: "SKILL.md" });
    const names = [...outline.matchAll(/^### (.*) \(\d+ characters\)$/gm)].map(([, name]) => name);
    expect(names).toEqual(["Example", "Deploy > Example", "Example (3)"]);
    expect(names.map((heading) => load({ heading }).split("\n")[2])).toEqual([
      "First example.",
      "Second example.",
      "Third example.",
    ]);
    expect(outline).toContain(`## Workflow (${workflow.length} characters)`);
    expect(outline).toMatch(/^# Design .*wraps the whole file/m);
    expect(outline).not.toContain("not a heading");
  });

  test("sections, and a path that wins over one", () => {
    expect(load({ section: "agents" })).toBe("Helper.");
    expect(load({ section: "agents", path: "./references/my palette.md" })).toContain("Café brown.");
    expect([...load().matchAll(/<!-- File: (.*) -->/g)].map(([, path]) => path)).toEqual([
      "SKILL.md",
      "agents/helper.md",
      "references/my palette.md",
      "scripts/check.py",
    ]);
  });

  test.each([
    [{ path: "../other/SKILL.md" }, "has no file"],
    [{ path: `${capabilities.root}/capabilities/local/other/SKILL.md` }, "has no file"],
    [{ path: "ROUTING.json" }, "has no file"],
    [{ path: "assets/logo.png" }, "skill://design/assets/logo.png"],
    [{ path: "scripts/check.py", heading: "comment" }, "not Markdown"],
    [{ heading: "Nope" }, "## Deploy"],
    [{ section: "shared" }, 'no "shared" files'],
  ])("%j says what to do instead", (request, remedy) => {
    expect(() => load(request)).toThrow(remedy);
  });

  test("a long file comes in pages that add up to it; a heading comes whole up to the limit", () => {
    const text = `## Mid\n${"A line.\n".repeat(3000)}## Long\n${"Another.\n".repeat(9000)}`;
    const long = capabilitiesWith({ "capabilities/local/long/SKILL.md": text }).catalog.get("long");
    let joined = "";
    for (let offset = 0; offset !== undefined; ) {
      const [part, next] = loadCapability(long, { offset }).split(/\n\[Characters .* offset (\d+)\.\]$/);
      expect(part.length).toBeLessThanOrEqual(10_000);
      joined += part;
      offset = next && Number(next);
    }
    expect(joined).toBe(text);
    expect(loadCapability(long, { heading: "Mid" })).toBe(text.slice(0, text.indexOf("## Long")));
    expect(loadCapability(long, { heading: "Long", characters: 1e6 }).length).toBeLessThanOrEqual(40_000);
  });

  test("an import says where it is from and whether it was reviewed", async () => {
    const { capabilities, repo } = capabilitiesFrom({ "a/SKILL.md": skill("a"), "a/logo.png": "x" });
    await capabilities.sync({ apply: true });
    const [comment, ...rest] = loadCapability(capabilities.catalog.get("pack-a")).split("\n");
    expect(comment).toStartWith(
      `<!-- Imported from ${repo.folder}@${repo.git(["rev-parse", "--short=7", "HEAD"])}. Review status: unreviewed.`,
    );
    expect(rest.join("\n")).toBe(skill("a"));
    expect(() => loadCapability(capabilities.catalog.get("pack-a"), { path: "logo.png" })).toThrow(
      "did not import logo.png (binary)",
    );
  });
});

describe("info", () => {
  test("a query ranks the headings, with the files that each names inside the capability", async () => {
    const lines = (await capabilityInfo(design, { path: "SKILL.md", query: "contraste", diagnostic: true })).split(
      "\n",
    );
    expect(lines.slice(2)).toEqual([
      "The best 1 of 6 headings:",
      `1. Workflow (level 2, ${workflow.length} characters)`,
      expect.stringMatching(/score: [\d.]+; matchedTerms: contrast$/),
      "   linkedFiles: references/my palette.md (text/markdown, 23 bytes, 23 characters); scripts/check.py (text/x-python, 22 bytes, 22 characters)",
    ]);
  });

  test("headingLimit is 5, and stays between 1 and 8; a query needs a path", async () => {
    const text = Array.from({ length: 12 }, (_, n) => `## Step ${n}\n\nDo it.\n`).join("");
    const many = capabilitiesWith({ "capabilities/local/m/SKILL.md": text }).catalog.get("m");
    const shown = async (headingLimit) =>
      (await capabilityInfo(many, { path: "SKILL.md", query: "step", headingLimit })).match(/^\d\. /gm).length;
    expect(await Promise.all([undefined, 0, 99].map(shown))).toEqual([5, 1, 8]);
    await expect(capabilityInfo(many, { query: "step" })).rejects.toThrow("Add a path");
  });

  test("the overview and the list", async () => {
    expect(await capabilityInfo(design)).toContain("- scripts/check.py (script, 22 bytes)");
    expect(listCapabilities(capabilities.catalog.all())).toStartWith(
      "2 capabilities.\nLocal:\n- design (skill; 5 files): Designs pages.\n",
    );
  });
});

test("every listed resource reads, and nothing else does", () => {
  const read = (uri) => readResource(capabilities.catalog, uri);
  const uris = listResources(capabilities.catalog.all()).map(({ uri }) => uri);
  expect(uris.filter(read)).toHaveLength(6);
  expect(read("skill://design/references/my%20palette.md")).toEqual({
    mimeType: "text/markdown",
    text: "# Palette\n\nCafé brown.\n",
  });
  expect(read("skill://design/assets/logo.png")).toEqual({ mimeType: "image/png", bytes: logo });
  for (const path of ["ROUTING.json", "../other/SKILL.md", "%2e%2e%2fother%2fSKILL.md", "%", ""]) {
    expect(read(`skill://design/${path}`)).toBeUndefined();
  }
});

test("a key written into mcp.json is in no file, search or resource", async () => {
  const key = "made-up-key";
  const capabilities = capabilitiesWith({
    "capabilities/local/a/mcp.json": {
      description: "Tables.",
      url: `https://me:${key}@host.test/${key}?k=${key}&u=\${USER_ID}`,
      headers: { a: key, b: "Bearer env:TOKEN" },
    },
    "capabilities/local/b/mcp.json": { command: "server", args: ["--key", key], env: { KEY: key } },
    "capabilities/local/c/mcp.json": `{"url": ${key}}`,
  });
  const shown = [await capabilities.search({ query: `tables ${key}` })];
  for (const capability of capabilities.catalog.all()) {
    shown.push(
      loadCapability(capability),
      await capabilityInfo(capability),
      readResource(capabilities.catalog, `skill://${capability.id}/mcp.json`).text,
    );
  }
  expect(shown.join()).not.toContain(key);
  expect(shown[0]).toStartWith("1. a\n");
  expect(JSON.parse(shown[1])).toMatchObject({
    url: "https://host.test/…",
    variables: ["USER_ID", "TOKEN"],
    headers: { b: "Bearer env:TOKEN" },
  });
});
