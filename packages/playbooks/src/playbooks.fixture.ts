import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { KnowledgeBase } from "@librarian/bundle";
import { minimalEnv, repoRoot, scratch, writeFiles } from "../../../test/support/scratch.ts";
import { Playbooks } from "./playbooks.ts";

/** Playbooks over a scratch bundle and a scratch HOME, with a clock that the test sets. */
export function openPlaybooks({ files, ...options } = {}) {
  const [root, home, project] = [scratch(files), scratch(), scratch()];
  const clock = { now: new Date("2026-03-01T12:00:00Z") };
  const kb = new KnowledgeBase({ root, now: () => clock.now });
  const machine = { home, env: minimalEnv({ HOME: home }), platform: "linux", systemRoot: home };
  const playbooks = new Playbooks({ kb, machine, actor: "test/1", probeTimeoutMs: 60_000, ...options });
  return {
    root,
    home,
    project,
    kb,
    clock,
    playbooks,
    /** Lists these servers in Claude Code's config. */
    configure: (mcpServers) => writeFiles(home, { ".claude.json": JSON.stringify({ mcpServers }) }),
    note: (claim, more) => playbooks.note({ server: "chat", kind: "behavior", basis: "observed", claim, ...more }),
    write: (manifest) =>
      confirmed((token) => playbooks.writeManifest({ server: "chat", manifest, overwrite: true }, token)),
    async [Symbol.asyncDispose]() {
      await playbooks.close();
      await kb.close();
    },
  };
}

/** A stdio server whose behaviour `set` changes: see the fixture of packages/net. */
export function scriptedServer(behaviour) {
  const file = join(scratch(), "behaviour.json");
  const set = (next) => writeFileSync(file, JSON.stringify(next));
  set(behaviour);
  return {
    set,
    entry: { command: process.execPath, args: [join(repoRoot, "packages/net/src/server.fixture.ts"), file] },
  };
}

export function tokenIn(preview) {
  return { token: /\nconfirm_token: (\S+)$/.exec(preview)[1] };
}

/** Makes both halves of a gated call. */
export async function confirmed(call) {
  return call(tokenIn(await call()));
}

export function tool(name, properties = {}, description = `Does ${name}.`) {
  return { name, description, inputSchema: { type: "object", properties, required: Object.keys(properties) } };
}
