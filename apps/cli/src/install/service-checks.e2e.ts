import { afterAll, expect, test } from "bun:test";
import { everyFile } from "../../../../test/support/command.ts";
import { librarian, offlineEnv } from "../../../../test/support/librarian.ts";
import { scratch } from "../../../../test/support/scratch.ts";
import { startWeb } from "../../../web/src/service.fixture.ts";

const catalog = (text) => scratch({ "capabilities/local/charts/SKILL.md": text });
const env = offlineEnv(scratch(), { MCP_TOKEN: "agent", LIBRARIAN_CATALOG: catalog("Draw charts.") });
const web = await startWeb(env);
const PORT = new URL(web.url).port;
afterAll(() => web.stop());

async function doctor(flags, settings = {}) {
  const { code, json, stdout } = await librarian(["doctor", "--json", ...flags], { env: { ...env, ...settings } });
  const faults = json().checks.filter(({ status }) => status !== "ok");
  const lines = faults.map(({ status, name, detail, remedy }) => `${status} ${name}: ${detail} ${remedy}`);
  return { code, stdout, faults: lines, names: json().checks.map(({ name }) => name) };
}

test("--url checks health, both protocols, the tools and the catalog, by default at the address in the settings", async () => {
  const passed = { code: 0, faults: [], names: ["Health", "MCP 2025", "MCP 2026", "Tools", "Catalog"] };
  expect(await doctor(["--url"], { PORT })).toMatchObject(passed);
  const copy = { LIBRARIAN_CATALOG: catalog("Draw charts.") };
  expect(await doctor(["--url", `${web.url}/message`], copy)).toMatchObject(passed);
});

test("--url names a catalog that differs, a wrong token, and a server that is not Librarian", async () => {
  expect(await doctor(["--url", web.url], { LIBRARIAN_CATALOG: catalog("Draw tables.") })).toMatchObject({
    code: 0,
    faults: [expect.stringMatching(/^warn Catalog.*changed: charts/)],
  });
  const refused = await doctor(["--url", web.url], { MCP_TOKEN: "mistyped-token" });
  expect(refused.code).toBe(1);
  expect(refused.faults.join("\n")).toMatch(/fail MCP 2025.*401.*\nfail MCP 2026.*401/);
  expect(refused.stdout).not.toContain("mistyped-token");

  const seen = [];
  const fetch = ({ headers }) => {
    seen.push(headers.get("authorization"));
    return new Response("Hello");
  };
  await using other = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  expect((await doctor(["--url", other.url.href])).faults).toEqual([expect.stringContaining("not Librarian's")]);
  expect(seen).toEqual([null]);
});

test("--preflight passes before a first start, and writes nothing", async () => {
  const HOME = scratch();
  expect(await doctor(["--preflight"], { HOME, PORT: "0" })).toMatchObject({ code: 0, faults: [] });
  expect(everyFile(HOME)).toEqual({});
});

test("--preflight names a port in use, a log that cannot be written and an upstream's missing variable", async () => {
  const upstream = JSON.stringify({ url: "env:DB_URL", headers: { key: "env:DB_KEY" } });
  const { code, faults, stdout } = await doctor(["--preflight"], {
    PORT,
    LIBRARIAN_HOME: scratch({ logs: "" }),
    LIBRARIAN_CATALOG: scratch({ "capabilities/local/db/mcp.json": upstream }),
    DB_KEY: "its-value",
  });
  expect(code).toBe(1);
  expect(faults).toEqual([
    expect.stringMatching(/^fail Port.*is in use/),
    expect.stringMatching(/^fail Activity log.*logs is not a folder/),
    expect.stringMatching(/^fail upstream db.*Set DB_URL in/),
  ]);
  expect(stdout).not.toContain("its-value");
});
