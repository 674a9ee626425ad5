import { expect, test } from "bun:test";
import { isCredentialFile } from "./credential-files.ts";

test("files that hold credentials are known by their name or their folder", () => {
  const paths = [
    ".env",
    "a/.env.local",
    "prod.env",
    ".netrc",
    "Token.JSON",
    "gmail_token.json",
    "client_secret_1.json",
  ];
  const keys = ["tls/server.key", "id_ed25519", "/home/me/.secrets/pin", ".aws/credentials", "config/secrets.yml"];
  expect([...paths, ...keys].filter((path) => !isCredentialFile(path))).toEqual([]);
});

test("templates, code and writing about credentials are not among them", () => {
  const templates = [".env.example", ".env.local.sample", "example.env", "tokens.json", "id_rsa.pub"];
  const others = ["secrets/SKILL.md", "references/credentials.md", "scripts/token.py", "src/auth.ts", "keys.json"];
  expect([...templates, ...others].filter(isCredentialFile)).toEqual([]);
});
