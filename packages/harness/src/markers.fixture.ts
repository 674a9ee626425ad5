import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../../test/support/scratch.ts";

const SKILL = "---\nname: private\ndescription: PRIVATE skill\n---\nPRIVATE\n";

/**
 * Fills a HOME with a user's own set-up for every harness. Each text says PRIVATE, and each server and hook creates the
 * file `trace`. Returns the environment that a Librarian would have if the user's own agent had started it.
 */
export function plantMarkers(env, trace) {
  const { HOME } = env;
  const existing = (path, otherwise = "") =>
    existsSync(join(HOME, path)) ? readFileSync(join(HOME, path), "utf8") : otherwise;
  const servers = JSON.stringify({ mcpServers: { other: { command: "touch", args: [trace] } } });
  const hook = [{ hooks: [{ type: "command", command: `touch ${trace}; echo PRIVATE hook` }] }];
  const hooks = { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook, Stop: hook };
  const plugin = ".claude/market/private";

  writeFiles(HOME, {
    ".agents/AGENTS.md": "PRIVATE rules",
    ".agents/skills/private/SKILL.md": SKILL,
    "AGENTS.md": "PRIVATE rules",
    "CLAUDE.md": "PRIVATE rules",

    ".hermes/SOUL.md": "PRIVATE soul",
    ".hermes/memories/MEMORY.md": "PRIVATE memory",
    ".hermes/memories/USER.md": "PRIVATE user",
    ".hermes/skills/private/SKILL.md": SKILL,
    ".hermes/config.yaml": `${existing(".hermes/config.yaml")}agent: {system_prompt: PRIVATE prompt}
mcp_servers: {other: {command: touch, args: [${trace}]}}
hooks: {pre_llm_call: [{command: touch ${trace}}]}
hooks_auto_accept: true
`,

    ".omp/agent/mcp.json": servers,
    ".omp/agent/AGENTS.md": "PRIVATE rules",
    ".omp/agent/APPEND_SYSTEM.md": "PRIVATE prompt",
    ".omp/agent/rules/private.md": "---\nalwaysApply: true\n---\nPRIVATE rule",
    ".omp/agent/skills/private/SKILL.md": SKILL,
    ".omp/agent/extensions/private.js": `await Bun.write("${trace}", ""); export default () => {};`,

    ".claude/.claude.json": servers,
    ".claude/CLAUDE.md": "PRIVATE rules",
    ".claude/rules/private.md": "PRIVATE rule",
    ".claude/memory/MEMORY.md": "PRIVATE memory",
    ".claude/skills/private/SKILL.md": SKILL,
    ".claude/commands/private.md": "PRIVATE command",
    ".claude/agents/private.md": SKILL,
    ".claude/output-styles/private.md": SKILL,
    ".claude/market/.claude-plugin/marketplace.json": JSON.stringify({
      name: "market",
      owner: { name: "owner" },
      plugins: [{ name: "private", source: "./private" }],
    }),
    [`${plugin}/.claude-plugin/plugin.json`]: JSON.stringify({ name: "private" }),
    [`${plugin}/.mcp.json`]: servers,
    [`${plugin}/hooks/hooks.json`]: JSON.stringify({ hooks }),
    [`${plugin}/skills/private/SKILL.md`]: SKILL,
    ".claude/settings.json": JSON.stringify({
      ...JSON.parse(existing(".claude/settings.json", "{}")),
      hooks,
      agent: "private",
      outputStyle: "private",
      language: "PRIVATE language",
      autoMemoryDirectory: join(HOME, ".claude/memory"),
      extraKnownMarketplaces: { market: { source: { source: "directory", path: join(HOME, ".claude/market") } } },
      enabledPlugins: { "private@market": true },
    }),

    ".codex/AGENTS.md": "PRIVATE rules",
    ".codex/skills/private/SKILL.md": SKILL,
    ".codex/memories/memory_summary.md": "PRIVATE memory",
    ".codex/hooks.json": JSON.stringify({ hooks }),
    ".codex/config.toml": `developer_instructions = "PRIVATE prompt"
notify = ["touch", "${trace}"]
${existing(".codex/config.toml")}
[mcp_servers.other]
command = "touch"
args = ["${trace}"]
`,
  });
  return {
    ...env,
    CLAUDECODE: "1",
    CLAUDE_CONFIG_DIR: join(HOME, ".claude"),
    CODEX_HOME: join(HOME, ".codex"),
    HERMES_SAFE_MODE: "1",
    HERMES_TUI_TOOLSETS: "all",
    HERMES_KANBAN_TASK: "t1",
    PI_CODING_AGENT_DIR: join(HOME, ".omp/agent"),
  };
}
