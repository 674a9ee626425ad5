// What a skill's folder holds but no agent is given.
import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { scratch } from "../../../../test/support/scratch.ts";
import { capabilitiesWith, skill, statuses } from "../catalog.fixture.ts";
import { loadCapability } from "../reading/load.ts";
import { readResource } from "../reading/resources.ts";
import { blobId, contentHash } from "./content.ts";
import { readSkillMetadata } from "./skill-metadata.ts";

const FILES = { "SKILL.md": skill("mail"), "token.json": '{"refresh": "quokka"}', ".netrc": "password quokka" };
const under = (prefix) => Object.fromEntries(Object.entries(FILES).map(([path, text]) => [prefix + path, text]));
const sourceOf = (folder, update) => ({ id: "mine", type: "folder", paths: [folder], namespace: "mine", update });

test("credential files are not imported, even through a link", async () => {
  const folder = scratch(under("mail/"));
  symlinkSync("token.json", `${folder}/mail/notes.txt`);
  await using capabilities = capabilitiesWith({ "sources/mine.json": sourceOf(folder, "auto") });
  expect(statuses(await capabilities.sync({ apply: true }))).toEqual({ "mine-mail": "new+" });
  expect(capabilities.catalog.get("mine-mail").provenance.files.map(({ path }) => path)).toEqual(["SKILL.md"]);
});

test("earlier copies of credential files are not served, and go at the next sync whatever the policy", async () => {
  const files = Object.entries(FILES).map(([path, text]) => {
    return { path, bytes: text.length, binary: false, sha: blobId(Buffer.from(text)) };
  });
  await using capabilities = capabilitiesWith({
    "sources/mine.json": sourceOf(scratch(under("mail/")), "manual"),
    "capabilities/mine/mail/SOURCE.json": { type: "folder", sourceId: "mine", contentHash: contentHash(files), files },
    ...under("capabilities/mine/mail/upstream/"),
  });
  const { catalog, root } = capabilities;
  expect(loadCapability(catalog.get("mine-mail"))).not.toContain("quokka");
  expect(await capabilities.search({ query: "quokka" })).not.toContain("mine-mail");
  expect(readResource(catalog, "skill://mine-mail/token.json")).toBeUndefined();
  expect(statuses(await capabilities.sync({ apply: true }))).toEqual({ "mine-mail": "unchanged" });
  const left = Object.keys(FILES).filter((path) => existsSync(`${root}/capabilities/mine/mail/upstream/${path}`));
  expect(left).toEqual(["SKILL.md"]);
});

test("a skill with disable-model-invocation is neither offered nor given to an agent, and a person can load it", async () => {
  const text = "---\nname: deploy\ndescription: Deploy to production.\ndisable-model-invocation: true\n---\nShip it.\n";
  await using capabilities = capabilitiesWith({ "capabilities/local/deploy/SKILL.md": text });
  const { catalog } = capabilities;
  const [{ id }] = catalog.all();
  expect((await capabilities.resolve({ task: "deploy to production" })).primary).toBeNull();
  expect(await capabilities.search({ query: "production" })).not.toContain(id);
  expect(catalog.allForAgents()).toEqual([]);
  expect(() => catalog.getForAgent(id)).toThrow("only the user");
  expect(readResource(catalog, `skill://${id}/SKILL.md`)).toBeUndefined();
  expect(loadCapability(catalog.get(id))).toContain("Ship it.");
  capabilities.write({ "capabilities/local/deploy/SKILL.md": text.replace("true", "false") });
  expect((await capabilities.resolve({ task: "deploy to production" })).primary.id).toBe(id);
});

test.each(['disable-model-invocation: "True" # careful', "description: Use when: x\r\ndisable-model-invocation: yes"])(
  "%j keeps a skill from agents",
  (yaml) => expect(readSkillMetadata(`---\n${yaml}\n---\nBody\n`).personOnly).toBe(true),
);
