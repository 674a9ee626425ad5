import type { Capabilities } from "@librarian/capabilities";
import { capabilitiesToolset } from "@librarian/mcp/capabilities";
import type { App, Service } from "../app.ts";
import type { Feature } from "../feature.ts";
import { meaningOf } from "../meaning.ts";

export const capabilitiesOf: Service<Capabilities> = async (app) => {
  const { LIBRARIAN_CATALOG: root, LIBRARIAN_HOME, HOME, env } = app.settings;
  const home = app.catalogState ?? LIBRARIAN_HOME;
  const [{ Capabilities }, meaning] = await Promise.all([import("@librarian/capabilities"), app.get(meaningOf)]);
  return new Capabilities({ root, home, env: { ...env, HOME }, meaning });
};

/** The capabilities, with what has changed in their folder sources taken in. */
export async function currentCapabilities(app: App): Promise<Capabilities> {
  const capabilities = await app.get(capabilitiesOf);
  await capabilities.folders.follow();
  return capabilities;
}

export const capabilities: Feature = {
  toolset: (app) => capabilitiesToolset(() => currentCapabilities(app), app.settings.LIBRARIAN_CATALOG),

  async routes(app) {
    const { capabilityRoutes } = await import("@librarian/web/routes/capabilities");
    return capabilityRoutes(() => currentCapabilities(app));
  },

  async checks(app) {
    const { capabilityChecks } = await import("@librarian/capabilities");
    return capabilityChecks(await app.get(capabilitiesOf));
  },
};
