import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { spawnChild } from "../child.ts";
import { excerpt } from "../excerpt.ts";
import { HarnessError } from "../types.ts";
import { type CodexHost, findCodex } from "./locate.ts";

const WAIT_MS = 30_000;
const OFFLINE_CONFIG = `check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false }
`;

interface Reply {
  id?: number;
  result?: { data?: { hooks: { key: string; currentHash: string }[] }[] };
  error?: { message?: string };
}

/**
 * Asks Codex for the hash that it trusts each hook of a `hooks.json` by, keyed by `<event>:<group>:<index>`.
 * Codex runs in a scratch home with a copy of the text, so it runs no hook and writes nothing of the user's.
 */
export async function codexHookHashes(host: CodexHost, hooksJson: string): Promise<Map<string, string>> {
  const command = findCodex(host);
  if (!command) throw new HarnessError("not-installed", "Found no `codex`. Set CODEX_COMMAND to its path.");
  const child = spawnChild("Codex", {
    command,
    args: ["app-server"],
    env: { PATH: [host.env.PATH, dirname(command)].filter(Boolean).join(delimiter) },
    redirect(scratch) {
      writeFileSync(join(scratch, "config.toml"), OFFLINE_CONFIG);
      writeFileSync(join(scratch, "hooks.json"), hooksJson);
      return { HOME: scratch, CODEX_HOME: scratch };
    },
  });
  try {
    let reply: Reply | undefined;
    child.listen((frame: Reply) => {
      if (frame.id === 2) reply = frame;
    });
    child.send({ id: 1, method: "initialize", params: { clientInfo: { name: "librarian", version: "1" } } });
    child.send({ method: "initialized" });
    child.send({ id: 2, method: "hooks/list", params: { cwds: [child.cwd] } });
    const { result, error } = await child.until(() => reply, AbortSignal.timeout(WAIT_MS));
    if (error) throw new HarnessError("crashed", `Codex did not list its hooks: ${excerpt(error.message ?? "")}`);
    const hooks = result?.data?.flatMap((each) => each.hooks) ?? [];
    return new Map(hooks.map(({ key, currentHash }) => [key.split(":").slice(-3).join(":"), currentHash]));
  } finally {
    await child.stop();
  }
}
