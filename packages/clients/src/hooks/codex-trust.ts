import { join } from "node:path";
import { tableAt, valueAt } from "../document.ts";
import { type FileEdit, planEdit } from "../edit/file.ts";
import { withValue } from "../edit/value.ts";
import { realPath } from "../scan.ts";
import { isOurHook, readConfig } from "./hook-settings.ts";

/** One of our hooks in Codex's `hooks.json`, and what `config.toml` records of the user's trust in it. */
export interface CodexHook {
  /** `<event>:<group>:<index>`, with which Codex's key for a hook ends. */
  place: string;
  /** Its key under `hooks.state`, if it has one. */
  key?: string;
  trustedHash: unknown;
  enabled: boolean;
}

export function ourCodexHooks(folder: string): CodexHook[] {
  const file = join(folder, "hooks.json");
  const states = tableAt(readConfig(join(folder, "config.toml")), "hooks", "state");
  const spellings = [file, join(realPath(folder), "hooks.json"), realPath(file)];
  return Object.entries(tableAt(readConfig(file), "hooks")).flatMap(([event, groups]) => {
    const group = [groups].flat().findIndex((each) => isOurHook([valueAt(each, "hooks")].flat()[0]));
    if (group < 0) return [];
    const place = `${event.replace(/\B[A-Z]/g, "_$&").toLowerCase()}:${group}:0`;
    const key = spellings.map((path) => `${path}:${place}`).find((each) => each in states);
    const state = key ? tableAt(states, key) : {};
    return [{ place, key, trustedHash: state.trusted_hash, enabled: state.enabled !== false }];
  });
}

/** The edit that takes the trust in our hooks out of `config.toml`. Plan it while the hooks are still there. */
export function planTrustRemoval(folder: string): FileEdit | undefined {
  const keys = ourCodexHooks(folder).flatMap(({ key }) => key ?? []);
  const without = (text: string, key: string) => withValue(text, "toml", ["hooks", "state", key], undefined);
  return planEdit(join(folder, "config.toml"), (text) => text && keys.reduce(without, text));
}
