import { messageOf } from "@librarian/base/errors";
import type { ConceptPage } from "../../../src/routes/api-types.ts";
import { get, withQuery } from "../kit/api.ts";
import { pathHref, unescapeUrl } from "../kit/router.ts";
import { changeStamps } from "../kit/state/change-stamps.ts";
import { fault } from "./fault.ts";
import type { Place } from "./links.ts";
import { parseSection } from "./parse.ts";

/** How many embeds one page shows, those within others included. */
const MAX_EMBEDS = 500;

type Render = (html: string, place: Place) => DocumentFragment;

/** Puts the note, section or block that each embed names below its link. `resolveLinks` must have run. */
export function showEmbeds(content: ParentNode, place: Place, render: Render): void {
  for (const link of content.querySelectorAll("a.embed.broken")) link.after(fault("There is no such note to embed."));
  const links = [...content.querySelectorAll<HTMLAnchorElement>("a.embed[data-note]")];
  const { around = [`${place.from}#`], allowance = MAX_EMBEDS } = place.embedded ?? {};
  for (const [index, link] of links.entries()) {
    const path = link.dataset.note ?? "";
    const anchor = unescapeUrl(link.hash.slice(1));
    const key = `${path}#${anchor}`;
    if (around.includes(key)) link.after(fault("Not shown here, because it embeds itself."));
    else if (index >= allowance) link.after(fault("Not shown here, because this page has too many embeds."));
    else {
      const embedded = { around: [...around, key], allowance: Math.floor(allowance / links.length) - 1 };
      showEmbed(link, path, ({ body, links: itsLinks }) => {
        const parts = parseSection(body, anchor) ?? [];
        if (parts[0] === undefined) return [fault(`${path} has no such ${anchor[0] === "^" ? "block" : "heading"}.`)];
        const section = render(parts[0], { from: path, links: itsLinks, embedded });
        leaveAnchorsTo(path, section);
        return parts.length > 1 ? [section, fault("This is only the start. Open the note for the rest.")] : [section];
      });
    }
  }
}

/** Frames a link, and keeps what `nodesOf` makes of the note below it for as long as it is on the page. */
function showEmbed(link: HTMLElement, path: string, nodesOf: (note: ConceptPage) => Node[]): void {
  const frame = Object.assign(document.createElement("div"), { className: "embedded" });
  const body = document.createElement("div");
  link.replaceWith(frame);
  frame.append(link, body);
  let shown = "";
  const load = async (): Promise<void> => {
    try {
      const note = await get<ConceptPage>(withQuery("/api/concept", { path }));
      const version = JSON.stringify([note.hash, note.links]);
      if (version !== shown) body.replaceChildren(...nodesOf(note));
      shown = version;
    } catch (error) {
      body.replaceChildren(fault(messageOf(error)));
      shown = "";
    }
  };
  load();
  let stamp = changeStamps.value.bundle;
  const stop = changeStamps.subscribe(() => {
    if (!frame.isConnected) stop();
    else if (stamp !== changeStamps.value.bundle) load();
    stamp = changeStamps.value.bundle;
  });
}

/** An embedded text's headings and footnotes are places in its own note, not on this page. */
function leaveAnchorsTo(path: string, section: ParentNode): void {
  for (const target of section.querySelectorAll("[data-anchor]")) target.removeAttribute("data-anchor");
  for (const link of section.querySelectorAll<HTMLAnchorElement>("a[href^='#']"))
    link.href = pathHref(path) + link.hash;
}
