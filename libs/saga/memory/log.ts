import pLimit from "p-limit";
import type { Log, LogWriter, StoredRow } from "../runtime/ports/log.js";
import { Decisions, type Row } from "./decisions.js";

function stored({ position, key, sequence, partition, flowId, hasEvents, record }: Row): StoredRow {
  return { position, key, sequence, partition, flowId, hasEvents, record };
}

export function memoryLog(decisions: Decisions): Log {
  const lock = pLimit(1);
  const { rows } = decisions;
  const listeners: ((head: number) => void)[] = [];

  /** The work appends to a copy, so nobody sees its rows until it has resolved. */
  async function transaction<Result>(work: (log: LogWriter) => Promise<Result>): Promise<Result> {
    const copy = new Decisions();
    copy.epoch = decisions.epoch;
    for (const row of rows) copy.add(row);
    const result = await work(copy);
    for (const row of copy.rows.slice(rows.length)) decisions.add(row);
    return result;
  }

  function openActivitiesOf(key: string): { key: string; partner: string }[] {
    const latest = new Map(
      decisions.of(key).flatMap(({ activity }) => (activity ? [[activity.partner, activity.finished]] : [])),
    );
    return [...latest].flatMap(([partner, finished]) => (finished ? [] : { key, partner }));
  }

  return {
    histories: (queries, limit) => decisions.histories(queries, limit),
    activities: (wanted) => decisions.activities(wanted),
    append: (epoch, added) => lock(() => decisions.append(epoch, added)),
    exclusively: (work) => lock(() => transaction(work)),
    find: async (commandIds) => commandIds.flatMap((id) => decisions.byCommand.get(id)?.record ?? []),
    read: async (after, through) => rows.slice(after, through).map(stored),
    flow: async (flowId, tenant, limit) =>
      rows
        .filter((row) => row.flowId === flowId && row.key.startsWith(`${tenant}/`))
        .slice(0, limit)
        .map(stored),
    async history(
      key: string,
      { after, limit, newest }: Parameters<Log["history"]>[1],
    ): Promise<StoredRow[]> {
      const later = decisions.of(key).slice(after);
      return (newest ? later.reverse() : later).slice(0, limit).map(stored);
    },
    keys: async (prefix, after, limit) =>
      [...decisions.byKey.keys()]
        .filter((key) => key.startsWith(prefix) && key > after)
        .sort()
        .slice(0, limit),
    hasAfter: async (position, tenant) =>
      rows.slice(position).some(({ key }) => key.startsWith(`${tenant}/`)),
    openActivities: async (keys) => keys.flatMap(openActivitiesOf),
    async announce(head: number): Promise<void> {
      for (const listener of listeners) listener(head);
    },
    onAnnounce: (listener) => void listeners.push(listener),
  };
}
