import type {
  Appended,
  History,
  HistoryQuery,
  Log,
  LogWriter,
  NewRow,
  RefusedRow,
  StoredRow,
  TimerRow,
} from "../runtime/ports/log.js";
import type { Database, Queryable } from "./database.js";
import { endOf } from "./sql.js";
import { plainArray } from "./statement.js";
import type { Witness } from "./witness.js";

const rowColumns = `position::float8, key, sequence, partition, flow_id as "flowId", has_events as "hasEvents", record`;

function timerColumns(rows: readonly NewRow[]): unknown[] {
  const timers: TimerRow[] = [];
  const rowNumbers: number[] = [];
  rows.forEach((row, index) => {
    for (const timer of row.timers ?? []) {
      timers.push(timer);
      rowNumbers.push(index + 1);
    }
  });
  return [
    plainArray(rowNumbers),
    plainArray(timers.map(({ name }) => name)),
    plainArray(timers.map(({ set }) => set?.id)),
    plainArray(timers.map(({ set }) => set?.repeats)),
    plainArray(timers.map(({ set }) => (set && "at" in set.due ? set.due.at : null))),
    plainArray(timers.map(({ set }) => (set && "after" in set.due ? set.due.after : null))),
    timers.map(({ set }) => set?.record ?? null),
  ];
}

function writerOn(database: Queryable, schema: string, witness: Witness): LogWriter {
  return {
    async histories(queries: readonly HistoryQuery[], limit: number): Promise<History[]> {
      const rows = await database.query<{ n: number; snapshot: Uint8Array | null; record: Uint8Array }>(
        `select * from ${schema}.histories($1, $2, $3, $4, $5)`,
        [
          ...(["key", "revision", "from", "upTo"] as const).map((part) =>
            queries.map((query) => query[part]),
          ),
          limit,
        ],
      );
      const histories = queries.map((): History => ({ records: [] }));
      for (const { n, snapshot, record } of rows) {
        const history = histories[n - 1] as History;
        if (snapshot) history.snapshot = snapshot;
        history.records.push(record);
      }
      return histories;
    },

    async activities(
      wanted: readonly { key: string; partner: string }[],
    ): Promise<(Uint8Array | undefined)[]> {
      const rows = await database.query<{ n: number; activity: Uint8Array }>(
        `select * from ${schema}.activities($1, $2)`,
        [plainArray(wanted.map(({ key }) => key)), plainArray(wanted.map(({ partner }) => partner))],
      );
      const activities = wanted.map((): Uint8Array | undefined => undefined);
      for (const { n, activity } of rows) activities[n - 1] = activity;
      return activities;
    },

    async append(epoch: string, rows: readonly NewRow[]): Promise<Appended> {
      const seen = new Set<string>();
      // `unnest` pads short arrays with nulls, so a column that no row has is sent empty.
      const sparse = <Item>(pick: (row: NewRow) => Item | undefined): (Item | null)[] =>
        rows.some((row) => pick(row) !== undefined) ? rows.map((row) => pick(row) ?? null) : [];
      const [result] = await database.query<
        Record<"refused" | "stale" | "duplicate", number[]> & { head: string }
      >(
        `select * from ${schema}.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22)`,
        [
          epoch,
          plainArray(rows.map((row) => row.key)),
          plainArray(rows.map((row) => row.sequence)),
          plainArray(rows.map(({ key }) => seen.size < seen.add(key).size)),
          plainArray(rows.map((row) => row.commandId)),
          plainArray(rows.map((row) => row.flowId)),
          plainArray(rows.map((row) => row.partition)),
          plainArray(rows.map((row) => row.hasEvents)),
          plainArray(sparse((row) => row.activity?.partner)),
          plainArray(sparse((row) => row.activity?.finished)),
          sparse((row) => row.activity?.state),
          rows.map((row) => row.record),
          sparse((row) => row.snapshot?.revision),
          sparse((row) => row.snapshot?.state),
          ...timerColumns(rows),
          witness.headIn(epoch) ?? 0,
        ],
      );
      const { head, refused, stale, duplicate } = result as NonNullable<typeof result>;
      const why = (n: number): RefusedRow => ({ stale: stale.includes(n), duplicate: duplicate.includes(n) });
      return { after: Number(head), refused: new Map(refused.map((n) => [n - 1, why(n)])) };
    },
  };
}

/** `schema` is quoted for SQL. */
export function postgresLog(database: Database, schema: string, witness: Witness): Log {
  const writer = writerOn(database, schema, witness);
  // PGlite never hears a channel whose name holds a quote.
  const channel = `sagamesh ${schema.replaceAll('"', "")}`;

  return {
    ...writer,

    async append(epoch: string, rows: readonly NewRow[]): Promise<Appended> {
      const appended = await writer.append(epoch, rows);
      const stored = rows.length - appended.refused.size;
      witness.saw(epoch, appended.after + stored);
      return appended;
    },

    exclusively: (work) =>
      database.transaction(async (transaction) => {
        await transaction.query(`select from ${schema}.log for update`);
        return work(writerOn(transaction, schema, witness));
      }),

    async find(commandIds: readonly string[]): Promise<Uint8Array[]> {
      const text = `select record from ${schema}.decisions where command_id = any($1::uuid[])`;
      return (await database.query<StoredRow>(text, [commandIds])).map(({ record }) => record);
    },

    read: (after, through) =>
      database.query(
        `select ${rowColumns} from ${schema}.decisions d where position > $1 and position <= $2 order by d.position`,
        [after, through],
      ),

    flow: (flowId, tenant, limit) =>
      database.query(
        `with flow as materialized (select * from ${schema}.decisions where flow_id = $1)
         select ${rowColumns} from flow where split_part(key, '/', 1) = $2 order by flow.position limit $3`,
        [flowId, tenant, limit],
      ),

    history: (key, { after, limit, newest }) =>
      database.query(
        `select ${rowColumns} from ${schema}.decisions where key = $1 and sequence > $2
         order by sequence ${newest ? "desc" : "asc"} limit $3`,
        [key, after, limit],
      ),

    async keys(prefix: string, after: string, limit: number): Promise<string[]> {
      const rows = await database.query<{ key: string }>(
        `select key from ${schema}.decisions where key > $1 and key < $2 and sequence = 1 order by key limit $3`,
        [after, endOf(prefix), limit],
      );
      return rows.map(({ key }) => key);
    },

    async hasAfter(position: number, tenant: string): Promise<boolean> {
      const text = `select from ${schema}.decisions where position > $1 and split_part(key, '/', 1) = $2 order by position limit 1`;
      return (await database.query(text, [position, tenant])).length > 0;
    },

    openActivities: (keys) =>
      database.query(
        `select key, partner from ${schema}.decisions where key = any($1::text[]) and partner is not null
         group by key, partner having not (array_agg(finished order by sequence desc))[1]`,
        [keys],
      ),

    async announce(head: number): Promise<void> {
      await database.query("select pg_notify($1, $2)", [channel, `${head}`]);
    },

    onAnnounce: (listener) => database.listen(channel, (payload) => listener(Number(payload) || 0)),
  };
}
