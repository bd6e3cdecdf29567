import { setTimeout as sleep } from "node:timers/promises";
import { contexts } from "../../shop/contexts.js";
import { measure } from "../measure.js";
import { median } from "../median.js";
import { cpuMs, describeMemory } from "../processes.js";
import type { Sagamesh } from "../systems/sagamesh.js";
import { storedBytes } from "./stores.js";
import { clients, onMesh, timeMs, workloadNamed } from "./study.js";

const count = 5000;
const idleMs = 20_000;

async function bytesOfCheckout(system: Sagamesh): Promise<void> {
  const prepared = await workloadNamed("checkout").prepare(system, count);
  const before = await storedBytes(system);
  await measure(prepared, { count, clients, pids: {} });
  const added = Object.entries(await storedBytes(system)).map(
    ([store, bytes]) => `${store} ${Math.round((bytes - (before[store] as number)) / count)}`,
  );
  console.log(`Bytes stored for a checkout: ${added.join(", ")}`);
}

async function idleCpu({ pids }: Sagamesh): Promise<void> {
  await sleep(idleMs);
  const before = cpuMs(pids);
  await sleep(idleMs);
  const after = cpuMs(pids);
  const ms = contexts.reduce((sum, name) => sum + (after[name] as number) - (before[name] as number), 0);
  console.log(`Idle, the three services take ${((100 * ms) / idleMs).toFixed(1)}% of a core`);
}

/** Bytes stored, the services' memory under full load, and their CPU when idle. */
export function footprint({ minutes }: { minutes: number }): Promise<void> {
  return onMesh(async (system) => {
    await idleCpu(system);
    await bytesOfCheckout(system);
    const start = performance.now();
    for (let minute = 1, orders = 0; minute <= minutes; minute++) {
      const rates: number[] = [];
      let settleMs = 0;
      for (; performance.now() - start < minute * 60_000; orders += count) {
        // A backlog is reported here, and does not end the run.
        const { drain, ...prepared } = await workloadNamed("checkout").prepare(system, count);
        rates.push((await measure(prepared, { count, clients, pids: {} })).perSecond);
        settleMs = Math.max(settleMs, await timeMs(async () => drain?.()));
      }
      const pace = `${median(rates)}/s, settled within ${Math.round(settleMs)} ms`;
      console.log(`Minute ${minute}, ${orders} checkouts, ${pace}: ${describeMemory(system.pids, contexts)}`);
    }
  });
}
