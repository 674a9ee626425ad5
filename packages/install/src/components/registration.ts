import { UserError } from "@librarian/base/errors";
import {
  inspect,
  type Launch,
  planConfigEdit,
  planEdit,
  readText,
  register,
  type ServerList,
  scaffoldFor,
  serversIn,
  unregister,
  withoutServers,
} from "@librarian/clients/edit";
import type { InstallRecord } from "../install-record.ts";
import type { Component } from "../types.ts";

export interface Ownership {
  record: InstallRecord;
  /** Replace what another program keeps under our name, and switch on what the user has switched off. */
  force: boolean;
  /** Whether this run is to add the hooks or to take them out. Undefined keeps what was agreed before. */
  hooks?: boolean;
}

const ALLOW_IT =
  'In its settings, or by your administrator, have {"serverName": "librarian"} added to allowedMcpServers and taken ' +
  "out of deniedMcpServers. Where that list names commands, add the one that `librarian integrate --print` shows.";

/** Librarian's entry in a client's or an ordinary profile's list of servers. Off stays off, unless `switchOn`. */
export function registrationComponent(
  name: string,
  serverList: ServerList,
  launch: Launch,
  { record, force }: Ownership,
  switchOn = force,
): Component {
  const { file, notice } = serverList;
  const withoutRelay = (text: string) => withoutServers(serverList, text, serversIn(serverList, text).private);
  return {
    name,
    file,

    plan() {
      const text = readText(file);
      const entry = inspect(serverList, text ?? "", { ...launch, forward: [] });
      if (entry.state === "foreign" && !force && !record.files[file]) {
        throw new UserError('another program is listed as "librarian" (`librarian integrate --force` replaces it)');
      }
      const edit = planEdit(file, (current = "") => withoutRelay(register(serverList, current, launch, switchOn)));
      const backend = launch.env.LIBRARIAN_AGENT_BACKEND;
      const forbidden = serverList.forbidden?.(launch);
      const refusal = forbidden && `${name} leaves Librarian out. ${forbidden}`;
      if (!edit && refusal) return { edits: [], status: "fail", detail: refusal, remedy: ALLOW_IT };
      if (!edit && entry.state === "present" && entry.switches.length > 0) {
        const detail = `${file}: ${entry.switches.join("; ")}`;
        const remedy = "If you did not mean that, change it there, or run `librarian integrate --force`.";
        return { edits: [], status: "warn", detail, remedy };
      }
      if (!edit) {
        const where = backend ? `${file}, backend ${backend}` : file;
        return { edits: [], status: "ok", detail: notice ? `${where}. ${notice}` : where };
      }

      const advice = refusal ? `${refusal} ${ALLOW_IT}` : notice;
      const change = { edits: [edit], advice, claim: { scaffold: scaffoldFor(serverList, text) } };
      const faults = [
        ...(entry.state === "present" ? entry.faults : []),
        ...(entry.state === "missing" ? ["librarian is not registered"] : []),
        ...(entry.state === "foreign" ? ["the librarian entry does not start Librarian"] : []),
        ...serversIn(serverList, text ?? "").private.map((server) => `${server} belongs in the worker profile alone`),
      ];
      if (faults.length > 0) return { ...change, status: "fail", detail: `${file}: ${faults.join("; ")}` };
      const lost = launch.forward.filter((variable) => !text?.includes(variable)).join(", ");
      return { ...change, status: "warn", detail: `${file}: only your shell has ${lost}, and no worker will get it` };
    },

    removal() {
      const edit = planConfigEdit(file, (text) => text && unregister(serverList, text, record.files[file]?.scaffold));
      return edit ? [edit] : [];
    },
  };
}

/** The absence of Librarian's servers from an auditor's or a scout's list. Their other servers stay. */
export function exclusionComponent(name: string, serverList: ServerList): Component {
  const ours = (text = "") => {
    const servers = serversIn(serverList, text);
    return [...servers.public, ...servers.private];
  };
  const removal = () => {
    const edit = planEdit(serverList.file, (text) => text && withoutServers(serverList, text, ours(text)));
    return edit ? [edit] : [];
  };
  return {
    name,
    file: serverList.file,
    removal,
    plan() {
      const edits = removal();
      if (edits.length === 0) return { edits, status: "ok", detail: "is isolated, and does not list Librarian" };
      const stale = ours(readText(serverList.file)).join(", ");
      return { edits, status: "fail", detail: `${serverList.file} lists ${stale}, although the profile is isolated` };
    },
  };
}
