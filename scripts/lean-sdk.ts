// The MCP SDK makes some 300 zod schemas and loads Ajv before it answers a handshake, which slows the server's start. A
// server uses few of those schemas, so the build has each one made at its first use.
import { dirname, join } from "node:path";
import type { BunPlugin } from "bun";

/** The files of the SDK that define the protocol's schemas. */
const SCHEMA_FILES = /@modelcontextprotocol\/(?:core\/dist\/.*|(?:server|client)\/dist\/src-[\w-]+)\.mjs$/;
/** `const NameSchema = z.…;`. The statement ends with the first line that has its indent and ends in a semicolon. */
const DEFINITION =
  /^(\t?)(const \w+Schema(?:\$\d+)? = )((?:z|\w+Schema(?:\$\d+)?)\.(?:.*|.*\n(?:.*\n)*?\1[^\t\n].*?));$/gm;

/** An object that makes a schema when a property is first looked up on it, and inherits from that schema from then on. */
function atFirstUse(make: () => object): object {
  const made = (): object => Object.setPrototypeOf(schema, make());
  const schema: object = Object.create(
    new Proxy({}, { get: (_, key) => Reflect.get(made(), key), has: (_, key) => key in made() }),
  );
  return schema;
}

/** A module of the SDK, with each of its schemas made at its first use. */
export function withLazySchemas(source: string): string {
  return `${source.replace(DEFINITION, "$1$2atFirstUse(() => $3);")}\n${atFirstUse}`;
}

export const leanSdk: BunPlugin = {
  name: "a lean MCP SDK",
  setup(build) {
    build.onLoad({ filter: SCHEMA_FILES }, async ({ path }) => ({
      contents: withLazySchemas(await Bun.file(path).text()),
    }));
    // The SDK's other JSON Schema validator is a seventh of Ajv's size. Only `elicitInput` uses one, and we do not call that.
    build.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, ({ importer }) => ({
      path: join(dirname(Bun.resolveSync("@modelcontextprotocol/server", dirname(importer))), "shimsBrowser.mjs"),
    }));
  },
};
