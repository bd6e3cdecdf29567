import type { MeshOptions } from "../../deploy/local/mesh.js";
import { type Measurement, measure } from "../measure.js";
import { median } from "../median.js";
import { type Sagamesh, startSagamesh } from "../systems/sagamesh.js";
import { requireInvariants } from "../systems/system.js";
import { type Workload, workloads } from "../workloads.js";

export const clients = 256;

/** Runs a study on a mesh of its own, and ends it with the audit. */
export async function onMesh(
  study: (system: Sagamesh) => Promise<void>,
  options: Partial<MeshOptions> = {},
): Promise<void> {
  const system = await startSagamesh(options);
  try {
    await study(system);
    await requireInvariants(system);
    console.log("Every invariant holds.");
  } finally {
    await system.stop();
  }
}

export function workloadNamed(name: string): Workload {
  return workloads.find((each) => each.name === name) as Workload;
}

/** So many operations of a workload, by 256 clients. */
export async function play(system: Sagamesh, name: string, count: number): Promise<Measurement> {
  return measure(await workloadNamed(name).prepare(system, count), { count, clients, pids: system.pids });
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function medianMs(times: number, work: () => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < times) samples.push(await timeMs(work));
  return median(samples);
}
