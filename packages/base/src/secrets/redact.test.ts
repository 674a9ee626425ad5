import { expect, test } from "bun:test";
import { redact } from "./redact.ts";

const MADE_UP = "q7Zx".repeat(9);
const KEY_LINE = ["-----BEGIN", "RSA PRIVATE KEY-----"].join(" ");

test.each([
  [`export API_KEY=${MADE_UP} then run`, "export API_KEY=[REDACTED] then run"],
  ['DB_PASSWORD="correct horse"', 'DB_PASSWORD="[REDACTED]"'],
  [`{"clientSecret": "${MADE_UP}"}`, '{"clientSecret": "[REDACTED]"}'],
  ["postgres://app:p@ss@db.example/x", "postgres://app:[REDACTED]@db.example/x"],
  [`https://a.example/?token=${MADE_UP}&b=1`, "https://a.example/?token=[REDACTED]&b=1"],
  [`use ghp_${MADE_UP}.`, "use [REDACTED]."],
  [`Authorization: Bearer ${MADE_UP}`, "Authorization: Bearer [REDACTED]"],
  [`cli --api-key ${MADE_UP}`, "cli --api-key [REDACTED]"],
  ...["STRIPE_KEY=", "API_KEY_PROD=", "SECRET_KEY_BASE: ", "API key: ", "**Password:** "].map((name) => [
    name + MADE_UP,
    `${name}[REDACTED]`,
  ]),
  ["DB_PASSWORD: SuperSecretPass", "DB_PASSWORD: [REDACTED]"],
  ['password: "my pass 12345 word"', 'password: "[REDACTED]"'],
  ['"password": "Tr0ub4dor&3xyz"', '"password": "[REDACTED]"'],
  ["postgres://app:ab/cd+Ef12@db/x", "postgres://app:[REDACTED]@db/x"],
  ["postgres://app:p@ss/w0rd#1@db.example.com/app", "postgres://app:[REDACTED]@db.example.com/app"],
  ["https://me@corp.example:Tr0ub4dor@git.example/app", "https://me@corp.example:[REDACTED]@git.example/app"],
  ["https://u:hunter22@npm.example/@scope/a@1.2.3", "https://u:[REDACTED]@npm.example/@scope/a@1.2.3"],
  ["https://u:hunter22@mirror/a@1.2.3", "https://u:[REDACTED]@mirror/a@1.2.3"],
  ["postgres://app:pw1234@db/app?to=me@example.com", "postgres://app:[REDACTED]@db/app?to=me@example.com"],
  ["curl -s -u admin:Hunter2Hunter2 https://a.example", "curl -s -u admin:[REDACTED] https://a.example"],
  ["mysql -u root -pS3cr3tpass app", "mysql -u root -p[REDACTED] app"],
  ["The password is hunter22.", "The password is [REDACTED]."],
  [`a\n${KEY_LINE}\n${MADE_UP}\n-----END RSA PRIVATE KEY-----\nb`, "a\n[REDACTED]\nb"],
  [`${KEY_LINE}\n${MADE_UP}\nIt was cut.`, "[REDACTED]\nIt was cut."],
])("%j is redacted", (text, expected) => {
  expect(redact(text)).toEqual({ text: expected, found: [expect.any(String)] });
  expect(redact(expected).found).toEqual([]);
});

test.each([
  "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, request 123e4567-e89b-12d3-a456-426614174000",
  "export API_KEY=$VAULT_KEY",
  "API_KEY=<your key>",
  "MAX_TOKEN=4096 USE_AUTH=oauth2, k8s secret: db-creds-v2, SORT_KEY=created_at",
  "http://localhost:3000?u=me@example.com",
  "MAX_TOKENS=4096 TOKEN_TTL=3600",
  "The token: refreshed hourly. The password is rotated monthly.",
  "const token = getToken2()",
  "https://example.com:8080/a@b and git@example.com:a/b.git",
  "git+ssh://git@github.example:org/repo@v1 and ssh://git@host.example:22/a@b",
  "curl -u user:password, curl -u me:$TOKEN, mysql -p app, docker run mysql -p3306:3306",
  "curl -sO x && docker run --user node:node img; curl x | docker run -u 1000:1000 img",
  "task-management-and-planning-2026-notes",
])("%j is kept", (text) => expect(redact(text)).toEqual({ text, found: [] }));

test("what was taken out is named with its line, and never by its value", () => {
  const { found } = redact(`Staging\r\nDB_PASSWORD=hunter22\n\nghp_${MADE_UP}`);
  expect(found).toEqual(["DB_PASSWORD (line 2)", "token (line 4)"]);
});

test("a secret that the file already holds is not touched, and a new one is", () => {
  const { text } = redact("password: hunter22 on db2\npassword: other33x", "password: hunter22 on db1");
  expect(text).toBe("password: hunter22 on db2\npassword: [REDACTED]");
});
