import { join } from "node:path";
import { stringsAt, tableAt } from "../document.ts";
import { CannotStart, type Dialect, switchedOff, toolFilter } from "../entry.ts";
import { absolute } from "../folders.ts";
import { hostOf, type Profile, profilesOf } from "../profiles.ts";
import type { Client, Scan, SkillPlace } from "../scan.ts";
import { braces, lookUp } from "../variables.ts";

export const hermes: Client = {
  id: "hermes",
  title: "Hermes",

  servers: (scan) =>
    profilesOf(hostOf(scan.machine), "hermes").flatMap(({ name, folder, file, key }) => {
      const env = { ...scan.machine.env, ...scan.variables(join(folder, ".env")) };
      return scan.entries({ file, scope: "user", owner: name }, [key], {
        // Hermes reads YAML 1.1, in which `no` and `off` are false as well.
        disabled: ({ enabled }) => /^(false|no|off|0)$/i.test(String(enabled)) && "The entry sets enabled to false.",
        normalize: (entry) => (entry.url ? { ...entry, type: entry.transport === "sse" ? "sse" : "http" } : entry),
        expand: (text, _field, unset) =>
          text.replace(/\$\{(?:env:)?(\w+)\}/g, (written, variable) => lookUp(env, variable, unset, written)),
        tools(entry) {
          const filter = toolFilter(tableAt(entry, "tools"), "include", "exclude");
          return filter.include?.length ? { include: filter.include } : { exclude: filter.exclude };
        },
      });
    }),

  skills: (scan) =>
    profilesOf(hostOf(scan.machine), "hermes").flatMap((profile) => [
      skillsOf(profile),
      ...stringsAt(scan.read(profile.file), "skills", "external_dirs").map((path) => ({
        ...skillsOf(profile),
        path: absolute(braces(scan.machine.env)(path, "cwd", new Set()), scan.machine.home, profile.folder),
      })),
    ]),
};

export const omp: Client = {
  id: "omp",
  title: "OMP",

  servers: (scan) => [
    ...scan.projects.flatMap((root) =>
      scan.entries({ file: join(root, ".omp/mcp.json"), scope: "project" }, ["mcpServers"], { disabled: switchedOff }),
    ),
    ...profilesOf(hostOf(scan.machine), "omp").flatMap((profile) =>
      [profile.file, join(profile.folder, ".mcp.json")].flatMap((file) =>
        scan.entries({ file, scope: "user", owner: profile.name }, [profile.key], ompDialect(scan, profile)),
      ),
    ),
  ],

  skills: (scan) => [
    ...scan.skillPlaces([".agents/skills"], [".omp/skills", ".claude/skills", ".agents/skills"]),
    ...profilesOf(hostOf(scan.machine), "omp").map(skillsOf),
  ],
};

function skillsOf(profile: Profile): SkillPlace {
  return { path: join(profile.folder, "skills"), scope: "user", owner: profile.name };
}

function ompDialect(scan: Scan, profile: Profile): Dialect {
  const config = scan.read(profile.file);
  const env = {
    ...scan.variables(join(scan.machine.home, ".env")),
    ...scan.variables(join(profile.folder, ".env")),
    ...scan.machine.env,
  };
  return {
    disabled(entry, name) {
      if (stringsAt(config, "disabledServers").includes(name)) return "It is in disabledServers.";
      return !stringsAt(config, "enabledServers").includes(name) && switchedOff(entry);
    },
    // In `env` and `headers`, a value may also be a variable's bare name, or `!` and a shell command.
    expand(text, field, unset) {
      const value = braces(env)(text, field, unset);
      if (field !== "env" && field !== "headers") return value;
      if (value.startsWith("!")) throw new CannotStart("unresolved", `A value in ${field} comes from a shell command.`);
      return (Object.hasOwn(env, value) && env[value]) || value;
    },
  };
}
