/** Names of files and folders that exist to hold credentials. Each pattern matches one whole name, in any case. */
const NAMES = [
  // Environment files. Their templates hold no real values.
  /\.env(\.(?!(.*\.)?(example|sample|template)$).*)?|(?!(example|sample|template)\.).+\.env|\.envrc|\.dev\.vars/,
  // Logins of common tools.
  /[._]netrc|\.(npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|dockercfg|s3cfg|boto|vault-token)|kubeconfig/,
  // Tokens and keys of services. `tokens.json` is left out: it usually holds design tokens.
  /\.?(token|auth|oauth_creds)\.(json|pickle|txt)|\.?(credentials|secrets?)\.(json|ya?ml|toml|ini|txt)/,
  /(client_secret|service[-_]?account).*\.json|.+[-_.](token|credentials)\.json|\.(token|credentials)/,
  /cookies\.(txt|json|sqlite)|.+\.tfstate(\.backup)?/,
  // Private keys and key stores.
  /id_(rsa|dsa|ecdsa|ed25519)(_sk)?|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)/,
  // Folders.
  /\.(ssh|aws|azure|kube|gnupg|secrets?|password-store)/,
];

const CREDENTIAL_NAME = new RegExp(`^(?:${NAMES.map(({ source }) => source).join("|")})$`, "i");

/** Whether a file holds credentials, to judge by its name or that of a folder in its path. */
export function isCredentialFile(path: string): boolean {
  return path.split("/").some((name) => CREDENTIAL_NAME.test(name));
}
