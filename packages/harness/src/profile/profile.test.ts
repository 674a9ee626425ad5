import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { profileFolders } from "../backends.ts";
import { loadHarness } from "../index.ts";
import { ensureWorkerProfile, workerLogin, workerProfileFiles } from "./profile.fixture.ts";

const relay = { command: "/opt/my librarian/bun", args: ["relay.js"] };

/** A HOME whose ordinary profile holds `files`. */
function home(backend, files = {}, settings = {}) {
  const options = { backend, relay, env: { HOME: scratch() }, ...settings };
  const { ordinary, worker } = profileFolders(backend, options);
  writeFiles(ordinary, files);
  const read = (file) => readFileSync(join(worker, file), "utf8");
  return {
    options,
    ordinary,
    worker,
    read,
    ensure: () => ensureWorkerProfile(options),
    edit: (file, from, to) => writeFiles(worker, { [file]: read(file).replace(from, to) }),
    breaches: () => workerProfileFiles(options).flatMap((file) => file.breaches),
  };
}

describe.each([
  ["hermes", "config.yaml", (name) => `model: {default: ${name}, provider: lab}\n`, "HERMES_PROFILE_HOME"],
  ["omp", "config.yml", (name) => `modelRoles: {default: lab/${name}}\n`, "OMP_PROFILE_AGENT_DIR"],
])("%s", (backend, config, using, folderSetting) => {
  test("planning writes nothing, and a second run changes nothing", () => {
    const h = home(backend, { [config]: using("first"), ".env": "LAB_API_KEY=k\n", "auth.json": "{}", "agent.db": "" });
    const plan = workerProfileFiles(h.options);
    expect(existsSync(h.worker)).toBe(false);
    expect(h.ensure()).toEqual(plan.map((file) => file.path));
    expect(h.ensure()).toEqual([]);
    expect(readdirSync(h.worker).join()).not.toMatch(/auth|agent\.db|tmp/);

    chmodSync(join(h.worker, ".env"), 0o644);
    h.ensure();
    expect(plan.map((file) => statSync(file.path).mode & 0o777)).toEqual(plan.map(() => 0o600));
  });

  test("the worker follows the user's model until it is given its own", async () => {
    const h = home(backend, { [config]: using("first") });
    const harness = await loadHarness(h.options);
    h.ensure();
    expect(harness.identity()).toEqual({ model: "first", provider: "lab" });

    writeFiles(h.ordinary, { [config]: using("second") });
    expect(harness.identity().model).toBe("second");
    expect(h.breaches()).toEqual([]);
    h.ensure();

    h.edit(config, "second", "cheap");
    h.edit(config, /^/, "# My note\nextra: 1\n");
    writeFiles(h.ordinary, { [config]: `${using("third")}providers: {more: {}}\n` });
    h.ensure();
    expect(harness.identity().model).toBe("cheap");
    expect(h.read(config)).toStartWith("# My note\nextra: 1\n");
    expect(parse(h.read(config)).providers).toEqual({ more: {} });
  });

  test("Librarian's settings beat the profile without entering it", async () => {
    const h = home(backend, { [config]: using("first") }, { [`${backend.toUpperCase()}_MODEL`]: "set" });
    expect((await loadHarness(h.options)).identity().model).toBe("set");
    expect((await loadHarness({ ...h.options, model: "m", provider: "p" })).identity()).toEqual({
      model: "m",
      provider: "p",
    });
    h.ensure();
    expect(h.read(config)).toContain("first");
  });

  test("only model variables are copied, as they were written", () => {
    const copied = ["HOST=lab", `LAB_BASE_URL="https://\${HOST}/v1" # lab`, "LAB_API_KEY='a$&\nb=c'"];
    const left = ["TELEGRAM_BOT_TOKEN=t", "SUDO_PASSWORD=p", "CLAUDE_CODE_OAUTH_TOKEN=o", "# OLD_API_KEY=x"];
    const h = home(backend, {
      [config]: using("first"),
      ".env": `\ufeffexport ${[...copied, ...left].join("\n")}`.replaceAll("\n", "\r\n"),
    });
    h.ensure();
    expect(h.read(".env").replace(/^#.*\n/, "")).toBe(`${copied.join("\n")}\n`);
  });

  test.each([
    ["lab", []],
    ["anthropic", ["ANTHROPIC_API_KEY"]],
    ["google", ["GEMINI_API_KEY"]],
    ["minimax-cn", ["MINIMAX_CN_API_KEY"]],
    ["amazon-bedrock", ["AWS_SECRET_ACCESS_KEY"]],
    [undefined, ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "MINIMAX_CN_API_KEY"]],
  ])("the provider %s gets only its own keys, and the proxy", (provider, keys) => {
    const all = `STRIPE_API_KEY AZURE_STORAGE_KEY OP_SERVICE_ACCOUNT_TOKEN ANTHROPIC_API_KEY GEMINI_API_KEY
      MINIMAX_CN_API_KEY AWS_SECRET_ACCESS_KEY HTTPS_PROXY`.replace(/\s+|$/g, "=x\n");
    const h = home(backend, { [config]: provider ? using("m").replace("lab", provider) : "", ".env": all });
    h.ensure();
    expect(h.read(".env").match(/^\w+/gm)).toEqual([...keys, "HTTPS_PROXY"]);
  });

  test("a key that was copied goes when no provider uses it any more", () => {
    const h = home(backend, { [config]: using("m"), ".env": "LAB_API_KEY=k\n" });
    h.ensure();
    expect(h.read(".env")).toContain("LAB_API_KEY=k");
    writeFiles(h.ordinary, { [config]: using("m").replace("lab", "other") });
    h.ensure();
    expect(h.read(".env")).toBe("");
  });

  test("a key follows the user's, goes when theirs does, and stays if it was set for the worker", () => {
    const h = home(backend, {
      [config]: using("m").replace("lab", "a"),
      ".env": "A_API_KEY=1\nA_BASE_URL=1\nNO_PROXY=1\n",
    });
    h.ensure();
    h.edit(".env", "A_BASE_URL=1", "A_BASE_URL=own\n# Mine\nOTHER=x\nLIBRARIAN_RUN=/stale\nAUTH_TOKEN=t");
    writeFiles(h.ordinary, { ".env": "A_API_KEY=2\nA_BASE_URL=2\n" });
    expect(h.breaches()).toEqual(["LIBRARIAN_RUN", "AUTH_TOKEN"]);
    h.ensure();
    expect(h.read(".env").replace(/^#.*\n/, "")).toBe("A_API_KEY=2\nA_BASE_URL=own\n# Mine\nOTHER=x\n");
    expect(h.ensure()).toEqual([]);
  });

  test("broken YAML is named by file and line, without quoting it", async () => {
    const h = home(backend, { [config]: "a: 1\nkey: sk-secret: x\n" });
    expect(h.ensure).toThrow(`Cannot use ${join(h.ordinary, config)}: line 2 is not valid YAML. Correct it`);
    expect((await loadHarness(h.options)).identity()).toEqual({ model: "", provider: "" });
  });

  test("the user's own profile is never made the worker, even through a link", () => {
    const h = home(backend, { [config]: using("first") });
    const link = join(h.options.env.HOME, "link");
    symlinkSync(h.ordinary, link);
    expect(() => ensureWorkerProfile({ ...h.options, [folderSetting]: link })).toThrow(`Set ${folderSetting}`);
    expect(readFileSync(join(h.ordinary, config), "utf8")).toBe(using("first"));
  });

  test("a worker profile whose servers were replaced is still ours to repair", () => {
    const h = home(backend);
    const [servers] = h.ensure();
    const right = readFileSync(servers, "utf8");
    h.edit(basename(servers), /librarian-okf(?="?:)/, "other");
    expect(h.ensure()).toEqual([servers]);
    expect(Bun.YAML.parse(readFileSync(servers, "utf8"))).toEqual(Bun.YAML.parse(right));
  });

  test("the login command is one that a shell can run", () => {
    const { options } = home(backend, {}, { [folderSetting]: "/srv/it's here" });
    expect(workerLogin(options)).toContain(`='/srv/it'\\''s here' ${backend}`);
  });
});

describe("hermes", () => {
  const configOf = (h) => parse(h.read("config.yaml"), { version: "1.1" });

  test("takes custom providers and the keys that they name, and no server, hook or Codex runtime", () => {
    const h = home("hermes", {
      "config.yaml": `base: &lab {name: lab, key_env: LAB_SECRET}
model: {default: m, openai_runtime: codex_app_server}
custom_providers: [{<<: *lab, base_url: "http://lab/v1"}]
mcp_servers: {librarian: {command: x}}
hooks: {pre_tool_call: [x]}`,
      ".env": "LAB_SECRET=s\nOTHER_SECRET=o\n",
    });
    h.ensure();
    const { model, custom_providers, mcp_servers, hooks, agent } = configOf(h);
    expect(model).toEqual({ default: "m" });
    expect(custom_providers).toEqual([{ name: "lab", key_env: "LAB_SECRET", base_url: "http://lab/v1" }]);
    expect([Object.keys(mcp_servers), hooks, agent.coding_context]).toEqual([["librarian-okf"], undefined, "off"]);
    expect(h.read(".env")).toEndWith("\nLAB_SECRET=s\n");
  });

  test("reads the older, flat form of the model's settings", () => {
    const h = home("hermes", { "config.yaml": "model: old\nmodel: m\nprovider: lab\nbase_url: http://lab/v1\n" });
    h.ensure();
    expect(configOf(h).model).toEqual({ default: "m", provider: "lab", base_url: "http://lab/v1" });
  });

  test("the provider that OMP_MODEL names is not disabled", () => {
    const h = home("omp", { "config.yml": "modelRoles: {default: lab/m}\n" }, { OMP_MODEL: "cursor/m" });
    h.ensure();
    expect(parse(h.read("config.yml")).disabledProviders).not.toContain("cursor");
  });

  test("a server added to the worker is a breach, and is removed", () => {
    const h = home("hermes");
    h.ensure();
    h.edit("config.yaml", "mcp_servers:\n", "mcp_servers:\n  librarian: &public {command: x}\n");
    h.edit("config.yaml", /$/, "copy: *public\n");
    expect(h.breaches()).toEqual(["mcp_servers"]);
    h.ensure();
    expect(Object.keys(configOf(h).mcp_servers)).toEqual(["librarian-okf"]);
    expect(configOf(h).copy).toEqual({ command: "x" });
  });

  test.each([{ "config.yaml": "mcp_servers: {zotero: {}}" }, { "memories/MEMORY.md": "Notes" }])(
    "somebody's own profile that happens to be called librarian is left alone: %j",
    (files) => {
      const h = home("hermes");
      writeFiles(h.worker, files);
      expect(h.ensure).toThrow("a profile of your own");
    },
  );
});

describe("omp", () => {
  const models = (name) => `# ${name}\nproviders:\n  lab: {apiKey: LAB_SECRET}\n`;

  test("custom providers follow the user's file until the worker's is edited", () => {
    const h = home("omp", { "models.yaml": models("first"), "../.env": "LAB_SECRET=s\n" });
    h.ensure();
    expect(h.read("models.yml")).toEndWith(models("first"));
    expect(h.read(".env")).toEndWith("\nLAB_SECRET=s\n");
    rmSync(join(h.ordinary, "models.yaml"));
    h.ensure();
    expect(parse(h.read("models.yml"))).toEqual({ providers: {} });

    h.edit("models.yml", "{}", "{own: {}}");
    writeFiles(h.ordinary, { "models.yml": models("second") });
    h.ensure();
    expect(parse(h.read("models.yml"))).toEqual({ providers: { own: {} } });
  });

  test("disables other tools' settings, but not our server's source or the model's provider", () => {
    const h = home("omp", { "config.yml": "modelRoles: {default: cursor/m}\ndisabledProviders: [native, ollama]\n" });
    h.ensure();
    const { disabledProviders } = parse(h.read("config.yml"));
    expect(disabledProviders).toContainValues(["claude", "agents", "ollama"]);
    expect(disabledProviders).not.toContainAnyValues(["native", "cursor"]);
  });

  test("a server added to the worker is a breach, and is removed", () => {
    const h = home("omp");
    h.ensure();
    h.edit("mcp.json", '"mcpServers": {', '"mcpServers": {"other": {},');
    expect(h.breaches()).toEqual(["mcpServers"]);
    h.ensure();
    expect(JSON.parse(h.read("mcp.json")).mcpServers).toEqual({ "librarian-okf": { ...relay, timeout: 120_000 } });
  });
});

test.each([
  ["model: {provider: custom, base_url: 'http://localhost:1/v1', api_key: none}", null],
  ["model: {provider: custom, base_url: 'https://api.groq.com/v1'}", ["GROQ_API_KEY", "OPENAI_API_KEY"]],
  [
    "model: {provider: auto, base_url: 'https://openrouter.ai/api/v1'}",
    ["GROQ_API_KEY", "OPENAI_API_KEY", "GLM_API_KEY"],
  ],
  ["model: {provider: nous}\nfallback_providers: [{provider: zai}]", ["GLM_API_KEY"]],
  ["model: {provider: nous}\nsecrets: {bitwarden: {enabled: true}}", ["BWS_ACCESS_TOKEN"]],
])("Hermes's endpoint, fallbacks and vault decide which keys are copied: %s", (config, keys) => {
  const env = "GROQ_API_KEY=x\nOPENAI_API_KEY=x\nGLM_API_KEY=x\nBWS_ACCESS_TOKEN=x\nSTRIPE_API_KEY=x\n";
  const h = home("hermes", { "config.yaml": config, ".env": env });
  h.ensure();
  expect(h.read(".env").match(/^\w+/gm)).toEqual(keys);
});
