import { join } from "node:path";
import { Hono } from "hono";
import type { WebEnv } from "../guards.ts";

/** Only our own files run or load. No inline script or style, and HTML is parsed by the sanitiser alone. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "frame-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types dompurify",
].join("; ");

/** Mermaid needs inline styles. Its frame has them, but no origin, and loads nothing. Its page names its scripts by hash. */
const DIAGRAM_FRAME_POLICY = [
  "sandbox allow-scripts",
  "default-src 'none'",
  "script-src 'unsafe-inline'",
  "style-src 'unsafe-inline'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'self'",
].join("; ");

/** No part of it starts with a dot, so it cannot leave the folder. */
const ASSET_PATH = /^\/assets(?:\/\w[\w.-]*)+$/;

const HEADERS = {
  "Content-Security-Policy": POLICY,
  "Cross-Origin-Opener-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "X-DNS-Prefetch-Control": "off",
};

/** The built browser app. Every view has its own URL, and each of them is the same page. */
export function pages(folder: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>();
  app.get("/assets/*", async (c) => {
    if (!ASSET_PATH.test(c.req.path)) return c.notFound();
    const file = Bun.file(join(folder, c.req.path));
    if (!(await file.exists())) return c.notFound();
    // The path of a script, a style sheet or the frame holds the hash of its content, or its library's version.
    const lifetime = /\.(?:m?js|css|html)$/.test(c.req.path) ? "max-age=31536000, immutable" : "max-age=86400";
    const policy = c.req.path.startsWith("/assets/diagram-frame-") ? DIAGRAM_FRAME_POLICY : POLICY;
    return new Response(file, {
      headers: { ...HEADERS, "Content-Security-Policy": policy, "Cache-Control": lifetime },
    });
  });
  app.get("*", async (c) => {
    // An MCP client looks under /.well-known for a way to sign in, and must be told that there is none.
    if (/^\/(?:api|assets|mcp|\.well-known)(?:\/|$)/.test(c.req.path)) return c.notFound();
    const page = Bun.file(join(folder, "index.html"));
    if (!(await page.exists())) return c.text("The web UI has not been built. Start Librarian with ./start.sh.", 503);
    return c.html(await page.text(), 200, { ...HEADERS, "Cache-Control": "no-cache" });
  });
  return app;
}
