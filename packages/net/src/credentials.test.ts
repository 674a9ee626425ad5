import { expect, test } from "bun:test";
import { credentialFilter } from "./credentials.ts";

const stdio = (args, env = {}) => ({ transport: "stdio", command: "server", args, env });
const remote = (url, headers = {}) => ({ transport: "http", url, headers });

test.each([
  [stdio(["--token=opensesame"]), "opensesame"],
  [stdio(["-c", "server --api-key opensesame"]), "opensesame"],
  [stdio(["a1b2c3d4e5f6a7b8c9"]), "a1b2c3d4e5f6a7b8c9"],
  [stdio(["--config", '{"apiKey":"opensesame"}']), "opensesame"],
  [stdio([], { DATABASE_URL: "postgres://app:p%40ssword@db/main" }), "p@ssword"],
  [remote("https://mcp.test/s/a1b2c3d4e5f6a7b8c9/mcp"), "a1b2c3d4e5f6a7b8c9"],
  [remote("https://mcp.test/mcp?api_key=open%20sesame"), "open sesame"],
  [remote("https://mcp.test/mcp", { Authorization: `Basic ${btoa("me:opensesame")}` }), "opensesame"],
])("a credential is hidden when it is echoed alone (%#)", (connection, echoed) => {
  expect(credentialFilter(connection)(`Uses ${echoed}.`)).toBe("Uses [hidden].");
});

test("ordinary settings and the words that hold a short password stay readable", () => {
  const env = { MAX_TOKENS: "4096", GIT_AUTHOR: "docs-bot", AUTH_MODE: "none", PASSWORD: "test" };
  const text = "Up to 4096 of the latest test_id values in /srv/files, by docs-bot, or none.";
  expect(credentialFilter(stdio(["/srv/files"], env))(text)).toBe(text);
});
