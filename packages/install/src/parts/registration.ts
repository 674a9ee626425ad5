import { UserError } from "@librarian/base/errors";
import {
  inspect,
  type Launch,
  planEdit,
  readText,
  register,
  type Slot,
  scaffoldFor,
  serversIn,
  unregister,
  withoutServers,
} from "@librarian/clients/edit";
import type { Ledger } from "../ledger.ts";
import type { Part } from "../types.ts";

export interface Ownership {
  ledger: Ledger;
  /** Replace what another program keeps under our name. */
  force: boolean;
}

/** Librarian's entry in a client's or an ordinary profile's list of servers. */
export function registrationPart(name: string, slot: Slot, launch: Launch, { ledger, force }: Ownership): Part {
  const { file } = slot;
  const withoutRelay = (text: string) => withoutServers(slot, text, serversIn(slot, text).private);
  return {
    name,
    file,

    plan() {
      const text = readText(file);
      const standing = inspect(slot, text ?? "", { ...launch, forward: [] });
      if (standing.state === "foreign" && !force && !ledger.files[file]) {
        throw new UserError('another program is listed as "librarian" (`librarian integrate --force` replaces it)');
      }
      const edit = planEdit(file, (current = "") => withoutRelay(register(slot, current, launch)));
      const backend = launch.env.LIBRARIAN_AGENT_BACKEND;
      if (!edit && standing.state === "present" && standing.faults.length > 0) {
        const remedy = "Add librarian to that list by hand.";
        return { edits: [], status: "warn", detail: `${file}: ${standing.faults.join("; ")}`, remedy };
      }
      if (!edit) return { edits: [], status: "ok", detail: backend ? `${file}, backend ${backend}` : file };

      const change = { edits: [edit], claim: { scaffold: scaffoldFor(slot, text) } };
      const faults = [
        ...(standing.state === "present" ? standing.faults : []),
        ...(standing.state === "missing" ? ["librarian is not registered"] : []),
        ...(standing.state === "foreign" ? ["the librarian entry does not start Librarian"] : []),
        ...serversIn(slot, text ?? "").private.map((server) => `${server} belongs in the worker profile alone`),
      ];
      if (faults.length > 0) return { ...change, status: "fail", detail: `${file}: ${faults.join("; ")}` };
      const lost = launch.forward.filter((variable) => !text?.includes(variable)).join(", ");
      return { ...change, status: "warn", detail: `${file}: only your shell has ${lost}, and no worker will get it` };
    },

    removal() {
      const edit = planEdit(file, (text) => text && unregister(slot, text, ledger.files[file]?.scaffold));
      return edit ? [edit] : [];
    },
  };
}

/** The absence of Librarian's servers from an auditor's or a scout's list. Their other servers stay. */
export function exclusionPart(name: string, slot: Slot): Part {
  const ours = (text = "") => {
    const servers = serversIn(slot, text);
    return [...servers.public, ...servers.private];
  };
  const removal = () => {
    const edit = planEdit(slot.file, (text) => text && withoutServers(slot, text, ours(text)));
    return edit ? [edit] : [];
  };
  return {
    name,
    file: slot.file,
    removal,
    plan() {
      const edits = removal();
      if (edits.length === 0) return { edits, status: "ok", detail: "is isolated, and does not list Librarian" };
      const stale = ours(readText(slot.file)).join(", ");
      return { edits, status: "fail", detail: `${slot.file} lists ${stale}, although the profile is isolated` };
    },
  };
}
