import { expect, test } from "bun:test";
import { dirname, join } from "node:path";
import { hermes } from "../../../../test/support/harnesses.ts";
import { minimalEnv, scratch } from "../../../../test/support/scratch.ts";
import { redirectHome } from "./conversations.ts";

/** Prints the login that Hermes borrows, and saves one of its own. */
const BORROW_AND_SAVE = `
from hermes_cli import auth
print(auth.get_provider_auth_state("nous")["refresh_token"])
auth._save_auth_store({"providers": {"own": {"refresh_token": "refreshed"}}})
`;

test.if(hermes.available())("a run's home borrows the root's login, and saves its own to the profile", async () => {
  const root = scratch({
    "auth.json": JSON.stringify({ providers: { nous: { refresh_token: "lent" } } }),
    "profiles/librarian/config.yaml": "",
  });
  const profile = join(root, "profiles/librarian");
  const env = minimalEnv(redirectHome(scratch(), root, profile));
  const python = Bun.spawn([join(dirname(hermes.command), "python"), "-c", BORROW_AND_SAVE], { env });

  expect(await python.stdout.text()).toBe("lent\n");
  expect(await Bun.file(join(profile, "auth.json")).text()).toContain("refreshed");
});
