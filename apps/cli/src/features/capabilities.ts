import type { Capabilities } from "@librarian/capabilities";
import { capabilitiesToolset } from "@librarian/mcp/capabilities";
import type { Service } from "../app.ts";
import type { Feature } from "../feature.ts";
import { meaningOf } from "../meaning.ts";

export const capabilitiesOf: Service<Capabilities> = async (app) => {
  const { LIBRARIAN_CATALOG: root, LIBRARIAN_HOME: home, HOME, env } = app.settings;
  const [{ Capabilities }, meaning] = await Promise.all([import("@librarian/capabilities"), app.get(meaningOf)]);
  return new Capabilities({ root, home, env: { ...env, HOME }, meaning });
};

export const capabilities: Feature = {
  toolset: (app) => capabilitiesToolset(() => app.get(capabilitiesOf), app.settings.LIBRARIAN_CATALOG),

  async routes(app) {
    const { capabilityRoutes } = await import("@librarian/web/routes/capabilities");
    return capabilityRoutes(() => app.get(capabilitiesOf));
  },

  async checks(app) {
    const { capabilityChecks } = await import("@librarian/capabilities");
    return capabilityChecks(await app.get(capabilitiesOf));
  },
};
