export { formatOf, parseConfig, readText } from "../document.ts";
export { ourCodexHooks, planTrustRemoval } from "../hooks/codex-trust.ts";
export { HOOK_CLIENTS, type HookClient } from "../hooks/events.ts";
export {
  type HookSettings,
  hookSettings,
  SCRIPT_MARK,
} from "../hooks/hook-settings.ts";
export { hasClaudeCodePlugin } from "../known/claude-code.ts";
export { type Profile, profilesOf } from "../profiles.ts";
export * from "../registration.ts";
export { realPath } from "../scan.ts";
export * from "../server-lists.ts";
export * from "./file.ts";
export { hasItem, type ListItem, withItems, withoutItems } from "./list-items.ts";
export type { Scaffold } from "./scaffold.ts";
