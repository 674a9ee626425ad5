import { KeyRound, LogOut } from "lucide-preact";
import { Button, Dialog, toast, useSession } from "../kit/index.ts";
import { signingIn } from "../kit/state/session.ts";
import { useStore } from "../kit/state/store.ts";
import { setToken, token, tokenIn } from "../kit/state/token.ts";
import { dropLastingCopies } from "../kit/state/typed-text.ts";
import { signInWith } from "./sign-in-link.ts";

/** Signs this browser in, or makes it forget its token. */
export function AccountButton() {
  const { signedIn } = useSession();
  const deauthorize = (): void => {
    setToken(undefined);
    dropLastingCopies();
    toast("This browser has forgotten the token.");
  };
  return (
    <Button
      tone="quiet"
      icon={signedIn ? LogOut : KeyRound}
      onClick={signedIn ? deauthorize : () => signingIn.set(true)}
    >
      {signedIn ? "Deauthorize" : "Sign in"}
    </Button>
  );
}

export function SignInDialog() {
  const open = useStore(signingIn);
  const held = useStore(token);
  if (!open) return null;
  return (
    <Dialog title="Sign in" confirm="Sign in" onConfirm={signIn} onClose={() => signingIn.set(false)}>
      <p class="muted">
        {held && "The token that this browser holds is no longer accepted. "}
        Paste the link that <code>./start.sh</code> printed, or <code>AUTH_TOKEN</code> from{" "}
        <code>~/.librarian/.env</code>. This browser keeps it until you deauthorize.
      </p>
      <label class="field">
        Token or link
        <input name="token" type="password" autocomplete="off" required />
      </label>
    </Dialog>
  );
}

async function signIn(form: FormData): Promise<void> {
  await signInWith(tokenIn(String(form.get("token"))));
  toast("Signed in.");
}
