// `bun scripts/bench/main.ts`: Librarian beside its peers. The method is in docs/benchmarks.md.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { Corpus } from "./corpus.ts";
import { measureCost } from "./cost.ts";
import { installHarnesses, measureCached, measureDeep } from "./deep.ts";
import { measure } from "./measure.ts";
import { type Options, readOptions, USAGE } from "./options.ts";
import { type Measurements, report } from "./report.ts";
import { librarian } from "./systems/librarian.ts";
import { TARGET_SIZE } from "./targets.ts";
import type { Result, System } from "./types.ts";
import { measureWindows } from "./windows.ts";

/** Fills `measured` as it goes, so that a run which is cut short still has the sizes that it finished. */
async function bench(options: Options, folder: string, measured: Measurements): Promise<void> {
  const { sizes, rows, seed, cap } = options;
  const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const { setting } = measured;
  setting.push(`${machine}, ${process.platform}; load ${loadavg()[0]?.toFixed(1)} at the start; seed ${seed}`);

  setting.push(`librarian ${await librarian.install()}`);
  const peers: System[] = [];
  for (const peer of options.peers) {
    try {
      setting.push(`${peer.name} ${await peer.install()}`);
      peers.push(peer);
    } catch (error) {
      setting.push(`${peer.name} is left out: ${messageOf(error)}`);
    }
  }
  const harnesses =
    rows.has("deep") || rows.has("cost") || rows.has("cached")
      ? await installHarnesses(options.harnesses, setting)
      : [];
  const singleSize = sizes.findLast((size) => size <= TARGET_SIZE) ?? sizes[0];

  for (const size of sizes) {
    console.error(`${size.toLocaleString("en")} concepts`);
    const corpus = new Corpus(size, seed);
    const spared = peers.flatMap(({ name }) => tooLarge(name, size, measured.results, cap) ?? []);
    const able = peers.filter(({ name }) => !spared.some(({ system }) => system === name));
    const place = join(folder, String(size));
    const entrants = await measure([librarian, ...able], corpus, place, options);
    measured.results.push(...entrants.map(({ result }) => result), ...spared);

    const [ours] = entrants;
    if (ours && !ours.result.stopped) {
      // With a harness, the notes of the row `add` would be filed in the background while other rows are timed.
      rmSync(join(place, librarian.name, "bundle/inbox"), { recursive: true, force: true });
      try {
        if (rows.has("cached") && harnesses[0])
          ours.result.figures.cached = await measureCached(ours, corpus, harnesses[0]);
        for (const harness of rows.has("deep") && size === singleSize ? harnesses : []) {
          measured.deep.push(await measureDeep(ours, corpus, harness));
        }
        for (const harness of rows.has("cost") && size === singleSize ? harnesses : []) {
          measured.costs.push(await measureCost(ours, corpus, harness));
        }
      } catch (error) {
        ours.result.stopped = `with a harness: ${messageOf(error)}`;
      }
    }
    // This comes last, since it changes the bundle.
    if (ours && !ours.result.stopped && rows.has("windows") && size === singleSize) {
      try {
        measured.windows.push(...(await measureWindows(ours, corpus)));
      } catch (error) {
        ours.result.stopped = `with many windows: ${messageOf(error)}`;
      }
    }
    if (!options.keep) rmSync(place, { recursive: true, force: true });
  }
}

/** A result with no figures, for a peer that failed on a smaller corpus or whose first index would pass the cap. */
function tooLarge(system: string, size: number, results: Result[], cap: number): Result | undefined {
  const last = results.findLast((result) => result.system === system);
  if (!last) return undefined;
  if (last.stopped) return { system, size, figures: {}, stopped: "not tried, since it did not bear a smaller size" };
  const expected = ((last.figures.index?.median ?? 0) * size) / last.size;
  if (expected <= cap) return undefined;
  const stopped = `not tried, since at its pace the first index takes ${Math.round(expected / 1000)} s and the cap is ${cap / 1000} s`;
  return { system, size, figures: {}, stopped };
}

async function main(options: Options): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "librarian-bench-"));
  const measured: Measurements = { setting: [], results: [], deep: [], costs: [], windows: [] };
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      measured.setting.push("The run was cut short");
      process.exit(1);
    });
  }
  process.on("exit", () => {
    console.log(report(measured, options.rows));
    if (options.keep) console.error(`The bundles are in ${folder}`);
    else rmSync(folder, { recursive: true, force: true });
    if (options.json) writeFileSync(options.json, `${JSON.stringify(measured, null, 2)}\n`);
  });
  await bench(options, folder, measured);
  if (measured.results.some(({ system, stopped }) => system === "librarian" && stopped)) process.exitCode = 1;
}

try {
  const options = readOptions(process.argv.slice(2));
  if (options) await main(options);
  else console.log(USAGE);
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`${error.message}\n\n${USAGE}`);
  process.exitCode = 2;
}
