import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { offlineEnv } from "../../../../test/support/librarian.ts";
import { needs } from "../../../../test/support/needs.ts";
import { minimalEnv, repoRoot, scratch } from "../../../../test/support/scratch.ts";
import { startWeb } from "../service.fixture.ts";

const TOOL = `${repoRoot}/.tools/conformance`;
const COMMON = ["tools-list", "resources-list", "server-sse-multiple-streams", "dns-rebinding-protection"];
/** The suite's other scenarios need its own test tools and resources, or features that we do not declare. */
const SCENARIOS = {
  "2025-11-25": [...COMMON, "server-initialize", "server-session-lifecycle", "ping"],
  "2026-07-28": [
    ...COMMON,
    "server-stateless",
    "http-header-validation",
    "caching",
    "sep-2164-resource-not-found",
    "sep-2640-skills-enumeration",
    "sep-2640-skills-manifest",
  ],
};
/** Single checks that cannot pass for the same reasons. */
const NOT_APPLICABLE = {
  caching: ["sep-2549-prompts-list-caching-hints"],
  "server-stateless": [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
  ],
};

const available = needs(
  "The conformance suite",
  existsSync(`${TOOL}/installed`),
  "run scripts/test-tools/conformance.sh",
);
const CATALOG = { "capabilities/local/demo/SKILL.md": "---\nname: demo\ndescription: A demo.\n---\n\n# Demo\n" };

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  describe.if(available)(`MCP ${version}`, () => {
    let web = null;
    beforeAll(async () => {
      // The suite cannot send a token, and only the read-only service does without.
      web = await startWeb(offlineEnv(scratch(), { LIBRARIAN_CATALOG: scratch(CATALOG) }), { token: "" });
    });
    afterAll(() => web?.stop());

    test.each(scenarios)("%s", async (scenario) => {
      const results = scratch();
      const program = `${TOOL}/node_modules/@modelcontextprotocol/conformance/dist/index.js`;
      const flags = ["--url", `${web.url}/mcp`, "--scenario", scenario, "--spec-version", version, "--force"];
      const options = { env: minimalEnv(), cwd: results, stdout: "ignore", stderr: "ignore" };
      await Bun.spawn([process.execPath, program, "server", ...flags, "-o", results], options).exited;
      const checks = await Bun.file(`${results}/${readdirSync(results)[0]}/checks.json`).json();
      const withStatus = (wanted) => checks.filter(({ status }) => status === wanted).map(({ id }) => id);
      expect(withStatus("FAILURE")).toEqual(NOT_APPLICABLE[scenario] ?? []);
      expect(withStatus("SUCCESS")).not.toEqual([]);
    });
  });
}
