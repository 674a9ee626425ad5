import { expect, test } from "bun:test";
import { forModel } from "../../packages/base/src/model-text.ts";
import { redact } from "../../packages/base/src/secrets/redact.ts";
import { readLabelled } from "./lines.ts";

const lines = readLabelled(`${import.meta.dir}/tuning.txt`);

test("every labelled secret is redacted, and masked once and for all", () => {
  const withSecrets = lines.filter(({ secret }) => secret);
  expect(withSecrets.length).toBeGreaterThan(100);
  for (const { text, secret } of withSecrets) {
    const value = text.slice(secret.start, secret.end);
    expect(JSON.stringify(redact(text))).not.toContain(value);
    expect(forModel(text)).not.toContain(value);
    expect(forModel(forModel(text))).toBe(forModel(text));
  }
});

test("every harmless line is kept", () => {
  const harmless = lines.filter(({ secret }) => !secret).map(({ text }) => text);
  expect(harmless.map((text) => redact(text).text)).toEqual(harmless);
});

test("JSON that holds such a line is still JSON once it is masked", () => {
  for (const { text } of lines) expect(JSON.parse(forModel(JSON.stringify({ text, next: 1 }))).next).toBe(1);
});
