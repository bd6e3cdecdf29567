import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeCpu, type Measurement } from "./measure.js";
import { median } from "./median.js";
import { startDbos } from "./systems/dbos.js";
import { startRestate } from "./systems/restate.js";
import { startSagamesh } from "./systems/sagamesh.js";
import { requireInvariants, type System } from "./systems/system.js";
import { type Workload, warmedUp, workloads } from "./workloads.js";

export const systemNames: string[] = ["sagamesh", "sagamesh-unary", "restate", "dbos"];

interface Options {
  readonly seconds: number;
  readonly rounds: number;
  readonly workload?: string[];
  readonly system?: string[];
  readonly json?: boolean;
}

type Result = Measurement & { system: string; workload: string; clients: number };

/** Each of Sagamesh's rates as a multiple of the faster peer's. */
function withRatios(results: readonly Result[]): object[] {
  const isPeer = ({ system }: Result): boolean => !system.startsWith("sagamesh");
  return results.map((result) => {
    const { cpuMsPerOpByProcess: _byProcess, ...shown } = result;
    const peers = results.filter((each) => each.workload === result.workload && isPeer(each));
    const ratio = result.perSecond / Math.max(...peers.map(({ perSecond }) => perSecond));
    return isPeer(result) || peers.length === 0 ? shown : { ...shown, "× peer": Number(ratio.toFixed(2)) };
  });
}

/** The systems take turns, round after round. Of each one's rounds, the one with the median rate counts. */
async function medians(
  systems: readonly System[],
  workload: Workload,
  clients: number,
  options: Options,
): Promise<Result[]> {
  const entrants: { system: string; measure(): Promise<Measurement>; rounds: Measurement[] }[] = [];
  for (const system of systems)
    entrants.push({
      system: system.name,
      measure: await warmedUp(system, workload, clients, options.seconds),
      rounds: [],
    });
  for (let round = 0; round < options.rounds; round++) {
    for (const { system, measure, rounds } of entrants) {
      const measured = await measure();
      const { perSecond, p50Ms, p99Ms } = measured;
      console.log(
        `${workload.name} on ${system}, ${clients} clients: ${perSecond}/s, p50 ${p50Ms}, p99 ${p99Ms}; ${describeCpu(measured)}`,
      );
      rounds.push(measured);
    }
  }
  return entrants.map(({ system, rounds }) => ({
    system,
    workload: workload.name,
    clients,
    ...median(rounds, ({ perSecond }) => perSecond),
  }));
}

/** Each system's better number of clients counts. */
async function takeTurns(systems: readonly System[], options: Options): Promise<Result[]> {
  const best = new Map<string, Result>();
  for (const workload of workloads.filter(({ name }) => options.workload?.includes(name) ?? true)) {
    for (const clients of workload.clients) {
      for (const result of await medians(systems, workload, clients, options)) {
        const key = `${result.workload} ${result.system}`;
        if (result.perSecond > (best.get(key)?.perSecond ?? -1)) best.set(key, result);
      }
    }
  }
  for (const system of systems) await requireInvariants(system);
  return [...best.values()];
}

export async function compare(options: Options): Promise<void> {
  const isWanted = (name: string): boolean => options.system?.includes(name) ?? true;
  const folder = await mkdtemp(join(tmpdir(), "sagamesh-peers-"));
  const systems: System[] = [];
  let results: Result[];
  try {
    if (isWanted("sagamesh") || isWanted("sagamesh-unary")) {
      const sagamesh = await startSagamesh();
      systems.push(sagamesh);
      if (isWanted("sagamesh-unary")) systems.push(await sagamesh.unary());
    }
    if (isWanted("restate")) systems.push(await startRestate(folder));
    if (isWanted("dbos")) systems.push(await startDbos(folder));
    results = await takeTurns(
      systems.filter(({ name }) => isWanted(name)),
      options,
    );
  } finally {
    for (const system of systems.toReversed()) await system.stop();
    await rm(folder, { recursive: true });
  }
  console.table(withRatios(results));
  console.log(`Every invariant holds. Node ${process.version}.`);
  if (options.json) console.log(JSON.stringify({ results }));
}
