import { messageOf } from "@librarian/base/errors";
import type { Config } from "../../../src/routes/api-types.ts";
import { ApiError, request } from "../kit/api.ts";
import { recall } from "../kit/state/store.ts";
import { setToken, token, tokenIn } from "../kit/state/token.ts";
import { toast } from "../kit/toast.tsx";

/** Makes a token this browser's, once the service has accepted it. Otherwise it throws, and the held token stays. */
export async function signInWith(candidate: string): Promise<void> {
  const wrong = new Error("That is not this Librarian's token. Copy it again, whole.");
  if (!/^[ -~]+$/.test(candidate)) throw wrong;
  const response = await request("/api/config", { headers: { authorization: `Bearer ${candidate}` } }).catch(
    (error) => {
      throw error instanceof ApiError && error.status === 401 ? wrong : error;
    },
  );
  const config: Config = await response.json();
  if (!config.authConfigured) throw new Error("This Librarian is read-only. Set AUTH_TOKEN and start it again.");
  if (!config.signedIn) throw wrong;
  setToken(candidate);
}

/** Follows the token of other tabs, and signs in with each link that is opened. Resolves after the first link. */
export function watchSignInLinks(): Promise<void> {
  addEventListener("storage", () => token.set(recall("token")));
  addEventListener("popstate", takeLink);
  return takeLink();
}

/** Takes the token out of the address at once, so that it stays in neither the address bar nor the back button. */
async function takeLink(): Promise<void> {
  if (!location.hash.startsWith("#token=")) return;
  const candidate = tokenIn(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
  if (candidate === token.value) return;
  await signInWith(candidate).catch((error) => toast("That sign-in link was ignored.", [messageOf(error)]));
}
