import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Config } from "../../../../src/routes/api-types.ts";
import { Store } from "./store.ts";

export const Session = createContext<Config>(undefined as never);

/** Whether the sign-in dialog is open. */
export const signingIn = new Store(false);

/** Who this browser is (`signedIn`), and how the service is set up. */
export function useSession(): Config {
  return useContext(Session);
}
