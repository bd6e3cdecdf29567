import { fromBinary, type Message } from "@bufbuild/protobuf";
import { type Decision, DecisionSchema } from "#gen/wow/v1/log_pb.js";
import type { Aggregate } from "../../domain/aggregate.js";
import { evolve } from "../../domain/decide.js";
import type { History, LogWriter } from "../ports/log.js";
import { readEvents } from "./events.js";

/** An aggregate after one of its decisions. */
export interface Head {
  readonly sequence: number;
  readonly version: number;
  readonly owner: string;
  readonly space: string;
  readonly state: Message;
  /** The sequence of its latest usable snapshot, or 0. */
  readonly snapshotAt: number;
}

export interface HeadQuery {
  readonly aggregate: Aggregate;
  readonly key: string;
  /** The last decision to take. The default is the latest. */
  readonly sequence?: number;
  /** An earlier head to go on from, in place of a snapshot. */
  readonly from?: Head;
  /** Replays from the first decision, whatever snapshots there are, and shows each to this function. */
  readonly replay?: (decision: Decision) => void;
}

/** How far one page of its history has brought an aggregate. */
export type Loaded =
  { readonly head: Head; readonly more: boolean } | { readonly head: Error; readonly more: false };

const pageSize = 256;
const latest = 2 ** 31 - 1;

/** The head of an aggregate that has decided nothing. */
export function emptyHead({ initial: state }: Aggregate): Head {
  return { sequence: 0, version: 0, owner: "", space: "", state, snapshotAt: 0 };
}

export function headOf(
  { sequence, version, owner, space }: Decision,
  state: Message,
  snapshotAt: number,
): Head {
  return { sequence, version, owner, space, state, snapshotAt };
}

function fold({ aggregate, replay }: HeadQuery, start: Head, { snapshot, records }: History): Head {
  let head = start;
  for (const record of records) {
    const decision = fromBinary(DecisionSchema, record);
    const restores = snapshot !== undefined && head === start;
    const state = restores
      ? fromBinary(aggregate.state, snapshot)
      : evolve(aggregate, head.state, readEvents(aggregate, decision.events, "throw"));
    head = headOf(decision, state, restores ? decision.sequence : head.snapshotAt);
    replay?.(decision);
  }
  return head;
}

/** Reads one page for each of many aggregates, from its nearest snapshot. One that cannot be folded spoils no other. */
export async function loadPage(log: LogWriter, queries: readonly HeadQuery[]): Promise<Loaded[]> {
  if (queries.length === 0) return [];
  const histories = await log.histories(
    queries.map(({ key, aggregate, from, replay, sequence }) => ({
      key,
      revision: replay || from ? "" : aggregate.revision,
      from: (from?.sequence ?? 0) + 1,
      upTo: sequence ?? latest,
    })),
    pageSize,
  );
  return queries.map((query, index): Loaded => {
    const history = histories[index] as History;
    const start = query.from ?? emptyHead(query.aggregate);
    try {
      return { head: fold(query, start, history), more: history.records.length === pageSize };
    } catch (cause) {
      return { head: new Error(`${query.key} cannot be loaded: ${cause}`, { cause }), more: false };
    }
  });
}

/** Loads many aggregates at once, however long their histories are. */
export async function loadHeads(log: LogWriter, queries: readonly HeadQuery[]): Promise<(Head | Error)[]> {
  const loads = await loadPage(log, queries);
  for (const [index, query] of queries.entries()) {
    for (let load = loads[index]; load?.more; load = loads[index])
      loads[index] = (await loadPage(log, [{ ...query, from: load.head }]))[0] as Loaded;
  }
  return loads.map(({ head }) => head);
}
