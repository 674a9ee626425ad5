import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import {
  type FileEdit,
  formatOf,
  type HookClient,
  type HookSettings,
  hasItem,
  hookSettings,
  type Launch,
  type ListItem,
  planConfigEdit,
  planEdit,
  planTrustRemoval,
  readText,
  SCRIPT_MARK,
  withItems,
  withoutItems,
} from "@librarian/clients/edit";
import type { InstallRecord } from "../install-record.ts";
import type { Component, Installation, Plan } from "../types.ts";
import type { Ownership } from "./registration.ts";

export const TRUST_IN_CODEX = "Codex skips a hook until you trust it: start Codex, type /hooks, and trust Librarian's.";

/** One folder of a client, or one profile of a harness, that can hold hooks. */
export interface HookPlace {
  name: string;
  client: HookClient;
  folder: string;
  /** An isolated profile never has hooks. */
  isolated?: boolean;
}

/** The hooks and allow rules of one place. There is none where the user has not agreed, unless it is to be removed. */
export function hookComponents(installation: Installation, place: HookPlace, ownership: Ownership): Component[] {
  const isAgreed = hasHooks(place.client, ownership);
  if (!isAgreed && ownership.hooks === undefined) return [];
  const component = hookComponent(installation, place, ownership);
  return [isAgreed && !place.isolated ? component : absenceOf(component)];
}

/** What tells a client's server that hooks bring the pins, so that its `instructions` do not repeat them. */
export function hookVariables(client: HookClient, ownership: Ownership): Launch["env"] {
  return { LIBRARIAN_HAS_HOOKS: hasHooks(client, ownership) ? "true" : undefined };
}

function hasHooks(client: HookClient, { hooks, record }: Ownership): boolean {
  return hooks ?? record.hooks.includes(client);
}

function hookComponent({ home, server }: Installation, place: HookPlace, ownership: Ownership): Component {
  const { client, folder } = place;
  const program = ["/usr/bin/env", `LIBRARIAN_HOME=${home}`, server.command, ...server.args.slice(0, -1)];
  const settings = hookSettings(client, folder, program);
  const file = settings.config?.file ?? settings.scripts[0]?.file ?? folder;
  const forget = (record: InstallRecord) => delete record.additions[file];
  return {
    name: `${place.name}: hooks`,
    file,
    hooksOf: client,
    forget,

    plan() {
      const scripts = settings.scripts.flatMap((script) => planScript(script, ownership.force) ?? []);
      const { edit, left, remember } = planItems(settings, ownership);
      const edits = [...scripts, ...(edit ? [edit] : [])];
      if (edits.length === 0) return { ...stateOf(file, settings, left), edits, remember };
      const detail = `Librarian's hooks are missing or out of date in ${edits.map((each) => each.file).join(", ")}`;
      return { edits, status: "fail", detail, remember, advice: client === "codex" ? TRUST_IN_CODEX : undefined };
    },

    removal() {
      const scripts = settings.scripts.map((script) =>
        planEdit(script.file, (text) => (text?.includes(SCRIPT_MARK) ? undefined : text)),
      );
      const items = planItemRemoval(settings, ownership.record);
      const trust = items && client === "codex" ? planTrustRemoval(folder) : undefined;
      return [trust, items, ...scripts].filter((edit) => edit !== undefined);
    },
  };
}

/** The component that is in order when `component` is not installed. */
function absenceOf(component: Component): Component {
  return {
    ...component,
    plan() {
      const edits = component.removal();
      const remember = component.forget;
      if (edits.length === 0) return { edits, remember, status: "ok", detail: "are absent, as they should be" };
      return { edits, remember, status: "fail", detail: `Librarian's hooks do not belong in ${component.file}` };
    },
  };
}

function planScript({ file, text }: HookSettings["scripts"][number], force: boolean): FileEdit | undefined {
  const present = readText(file);
  if (present && !present.includes(SCRIPT_MARK) && !force) {
    throw new UserError(`${file} is not Librarian's (\`librarian integrate --force\` replaces it)`);
  }
  return withEol(present ?? "") === text ? undefined : planEdit(file, () => text);
}

/** A hook that has gone is put back. A rule or a name that the user has taken out is `left` out until they agree again. */
function planItems({ config }: HookSettings, { record, hooks }: Ownership) {
  if (!config) return { left: [] };
  const { file, items } = config;
  const format = formatOf(file);
  const text = readText(file);
  const earlier = record.additions[file];
  const left = hooks || !earlier ? [] : items.filter((item) => !item.isOurs && !hasItem(text ?? "", format, item));
  const wanted = items.filter((item) => !left.includes(item));
  const edit = planEdit(file, (current) => withItems(current, format, wanted).text);
  const { additions } = withItems(text, format, wanted);
  const remember = (record: InstallRecord) => {
    record.additions[file] = [...(earlier ?? []), ...additions];
  };
  return { edit, left, remember };
}

function planItemRemoval({ config }: HookSettings, record: InstallRecord): FileEdit | undefined {
  // A file that holds nothing of ours need not even parse.
  if (!config || !readText(config.file)?.includes("librarian")) return undefined;
  const { file, items } = config;
  return planConfigEdit(file, (text = "") => withoutItems(text, formatOf(file), items, record.additions[file] ?? []));
}

function stateOf(file: string, settings: HookSettings, left: ListItem[]): Omit<Plan, "edits"> {
  const switchedOff = settings.switchedOff?.();
  if (switchedOff) {
    const remedy = "If you did not mean that, change it there. To do without hooks: `librarian integrate --no-hooks`.";
    return { status: "warn", detail: `${file}: they never run, since ${switchedOff}`, remedy };
  }
  const [first] = left;
  if (!first) return { status: "ok", detail: file };
  const detail = `${file}: ${first.path.join(".")} lacks ${left.map(({ value }) => value).join(", ")}`;
  return { status: "warn", detail, remedy: "If you did not mean that, run `librarian integrate --hooks`." };
}
