import type { Finder, ServedCapability } from "@librarian/capabilities/reading";
import { SKILL_LIMITS, type Skill, SkillsExtension, skillEntry } from "@modelcontextprotocol/server/ext/skills";

const PAGE = 100;
const loadPackage = (): Promise<typeof import("@librarian/capabilities/reading")> =>
  import("@librarian/capabilities/reading");

/** The catalog as `skill://` resources, and through the MCP skills extension. */
export function skillsExtension(open: () => Promise<Finder>, hasContent: () => boolean): SkillsExtension {
  const all = async (): Promise<ServedCapability[]> => (hasContent() ? (await open()).catalog.allForAgents() : []);
  return new SkillsExtension({
    source: {
      async listResources() {
        if (!hasContent()) return [];
        const { listResources } = await loadPackage();
        return listResources(await all());
      },
      async read(uri) {
        const { readResource } = await loadPackage();
        const { catalog } = await open();
        return readResource(catalog, uri);
      },
      async list({ cursor = "" }) {
        const rest = (await all()).filter(({ id }) => id > cursor);
        const skills: Skill[] = [];
        for (const capability of rest.slice(0, PAGE)) {
          const entry = await entryOf(capability);
          if (entry) skills.push(entry);
        }
        return { skills, nextCursor: rest.length > PAGE ? rest[PAGE - 1]?.id : undefined };
      },
      async get(uri) {
        const { locate } = await loadPackage();
        const { catalog } = await open();
        const found = locate(catalog, uri);
        const entry = found && (await entryOf(found.capability));
        return entry?.uri === uri ? entry : undefined;
      },
    },
  });
}

/** A skill that breaks the extension's rules has no entry. The tools and plain resources still serve it. */
async function entryOf(capability: ServedCapability): Promise<Skill | undefined> {
  const { extensionFolder, servedBytes } = await loadPackage();
  const { files } = capability;
  const size = files.reduce((sum, { bytes }) => sum + bytes, 0);
  if (files.length > SKILL_LIMITS.files || size > SKILL_LIMITS.bytes) return undefined;
  try {
    const contents = Object.fromEntries(files.map((file) => [file.path, servedBytes(file)]));
    return await skillEntry(extensionFolder(capability), contents);
  } catch {
    return undefined;
  }
}
