import type { Feature } from "../feature.ts";

export const web: Feature = {
  async checks(app) {
    const { webChecks } = await import("../web-settings.ts");
    return webChecks(app);
  },
};
