import { expect, test } from "bun:test";
import { inspect, register, unregister } from "./registration.ts";
import { clientServerList, profileServerList } from "./server-lists.ts";

const launch = {
  command: "bun",
  args: ["/l/dist/librarian.js", "mcp"],
  env: { LIBRARIAN_HOME: "/h" },
  longWaitEnv: {},
  forward: [],
};
const hermes = profileServerList({ harness: "hermes", file: "/h/config.yaml", key: "mcp_servers" });
const gemini = clientServerList({ home: "/h", env: {}, platform: "linux" }, "gemini");
const GITHUB = "mcp_servers:\n  github: {command: gh}\n";

test.each([
  ["Hermes's, in one line", hermes, `platform_toolsets:\n  cli: [web, 123, github] # mine\n${GITHUB}`],
  [
    "Hermes's, a name a line",
    hermes,
    `platform_toolsets:\n  cli:\n    - web # search\n    # for work\n    - github\n${GITHUB}`,
  ],
  [
    "Gemini's",
    gemini,
    '{\n  "mcp": { "allowed": [\n    "fs" // mine\n  ] },\n  "mcpServers": {\n    "fs": {}\n  }\n}\n',
  ],
])("Librarian joins an allow-list and leaves it as it was: %s", (_name, serverList, text) => {
  const registered = register(serverList, text, launch);
  expect(inspect(serverList, registered, launch)).toEqual({ state: "present", faults: [], switches: [] });
  const struck = registered.replace(/(?<=- |, |")librarian(?=[\]\n]|"[^:])/, "other");
  expect(inspect(serverList, struck, launch).switches).toEqual([expect.stringContaining("leaves it out")]);
  expect(unregister(serverList, registered)).toBe(text);
});

test("Hermes's toolsets are left alone while they name no server, since Librarian's name would shut the rest out", () => {
  const toolsets = "platform_toolsets:\n  cli: [web, terminal]\n";
  expect(register(hermes, toolsets + GITHUB, launch)).toStartWith(toolsets);
});

test("a list that YAML shares with another platform is left, and named, but the entry is made", () => {
  const toolsets = "platform_toolsets:\n  cli: &all [web, github]\n  telegram: *all\n";
  const registered = register(hermes, toolsets + GITHUB, launch);
  expect(registered).toStartWith(toolsets);
  expect(inspect(hermes, registered, launch).switches).toEqual(["platform_toolsets.cli leaves it out"]);
});
