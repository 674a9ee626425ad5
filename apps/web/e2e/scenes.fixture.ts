import { join } from "node:path";
import { repoRoot } from "../../../test/support/scratch.ts";

export const EXAMPLE = join(repoRoot, "examples/bundle");

const call = (name, args) => ({ name, args });
const replace = (path, old, replacement, log_summary) =>
  call("patch_concept", { path, log_summary, replace_text: { old, new: replacement } });

/** A note that an agent left in the example's inbox. */
export const INBOX_NOTE = {
  "inbox/2026-11-12-canary.md": `---
type: Inbox Note
title: The canary needs three readings
status: draft
intent: update
---

Wait for three readings (18 minutes) on the canary, not two: a late buoy hid a 35 mm error. The limit is now 15 mm.
`,
};

/** What a scripted model does in a dream about that note: it corrects the runbook. */
export const DREAM = [
  {
    calls: [
      call("search_knowledge", { query: "canary readings deploy" }),
      call("read_concept", { path: "/runbooks/deploy.md" }),
      call("read_concept", { path: "/inbox/2026-11-12-canary.md" }),
    ],
  },
  {
    calls: [
      replace(
        "/runbooks/deploy.md",
        "two readings, which is 12 minutes, and compare forecasts: `make diff-forecast`.\n4. If they differ by less than 20 mm",
        "three readings, which is 18 minutes, and compare forecasts: `make diff-forecast`. With two, a late buoy once hid a 35 mm error.\n4. If they differ by less than 15 mm",
        "The canary now waits for three readings, and the limit is 15 mm",
      ),
      call("delete_concept", { path: "/inbox/2026-11-12-canary.md", log_summary: "Filed" }),
    ],
  },
  "Lengthen the canary wait in the deploy runbook. The inbox note corrects two steps of [Deploying](/runbooks/deploy.md), so it is filed there. The buoy runbook is left alone: its winter thresholds cannot be checked from here.",
];

/** What a scripted model does when it is told that deploys have moved. */
export const CORRECTION = [
  {
    calls: [
      call("search_knowledge", { query: "deploy days" }),
      call("read_concept", { path: "/decisions/deploy-window.md" }),
    ],
  },
  {
    calls: [
      replace(
        "/decisions/deploy-window.md",
        "Tuesdays and Thursdays",
        "Mondays and Thursdays",
        "Deploys move to Mondays",
      ),
    ],
  },
  "Deploys now go out on **Mondays** and Thursdays. I changed [Deploy window](/decisions/deploy-window.md).",
];

/** `count` linked concepts as {path: text}, the same for every run. Some are orphans and some links are broken. */
export function generatedBundle(count) {
  let seed = 7;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const skewed = (size) => Math.floor(random() ** 2.5 * size);
  const pick = (words) => words.split(" ")[skewed(words.split(" ").length)];
  const noun = () => pick("cache queue invoice session schema token replica webhook ledger index quota backup shard");
  const concepts = Array.from({ length: count }, (_, i) => {
    const type = pick("Fact Decision Runbook System Incident Convention Metric");
    const folder = `${pick("billing search platform mobile data identity payments support")}/${type.toLowerCase()}s`;
    const title = `${pick("Rotating Sizing Migrating Auditing Retrying Sharding Expiring")} the ${noun()} ${noun()} ${i}`;
    return { type, title, folder, path: `${folder}/note-${i}.md`, alone: i % 97 === 96 };
  });
  const linked = concepts.filter(({ alone }) => !alone);
  const folders = Map.groupBy(linked, ({ folder }) => folder);
  return Object.fromEntries(
    concepts.map(({ type, title, folder, path, alone }, i) => {
      const pools = alone ? [] : [folders.get(folder), folders.get(folder), linked];
      const links = pools.map((pool) => pool[skewed(pool.length)]).map((to) => `- [${to.title}](/${to.path})`);
      if (!alone && i % 211 === 5) links.push(`- [An old note](/gone/note-${i}.md)`);
      const head = `type: ${type}\ntitle: ${title}\ndescription: How the ${noun()} affects the ${noun()}.\ntags: [${noun()}]`;
      return [
        path,
        `---\n${head}\n---\n\nThe ${noun()} is checked before each ${noun()}.\n\n# Related\n\n${links.join("\n")}\n`,
      ];
    }),
  );
}

const byRole = (role) => (within, name) => within.getByRole(role, { name, exact: true }).first();
export const [button, link, heading] = ["button", "link", "heading"].map(byRole);

/** Presses a button, and then the one of the same name in the dialog that it opens. */
export async function confirm(page, name) {
  await button(page, name).click();
  await button(page.getByRole("dialog"), name).click();
}
