import type { Aggregate } from "../../domain/aggregate.js";
import { batched } from "../batched.js";
import type { Clock } from "../ports/clock.js";
import type { Log, StoredRow } from "../ports/log.js";
import { Commit, type CommitEntry, type Entry } from "./commit.js";
import { type Head, type HeadQuery, type Loaded, loadPage } from "./head.js";
import { HeadCache } from "./head-cache.js";
import { LongHistories } from "./long-histories.js";

const pageSize = 512;
const maxEntriesAhead = 8192;

/**
 * Gives its listeners every entry of the log, in order and without gaps. This replica's own come from
 * memory, and those of others from the log.
 */
export class Feed {
  /** The life of the log that the positions belong to. */
  epoch = "";
  /** The listeners have had every entry up to here. */
  position = 0;
  /** The partitions whose subscriptions run here, and so need the state after each commit. */
  leased: readonly number[] = [];
  heads: HeadCache;
  longHistories: LongHistories;
  #head = 0;
  #reading = false;
  /** Our own entries, while another replica's lie before them. */
  readonly #ahead = new Map<number, Entry>();
  readonly #listeners = new Set<(entries: readonly Entry[]) => void>();
  readonly #log: Log;
  readonly #aggregates: ReadonlyMap<string, Aggregate>;
  readonly #load: (query: HeadQuery) => Promise<Loaded>;

  constructor(log: Log, aggregates: readonly Aggregate[], clock: Clock, cachedAggregates: number) {
    this.#log = log;
    this.#aggregates = new Map(aggregates.map((aggregate) => [aggregate.aggregate, aggregate]));
    this.#load = batched((queries) => loadPage(log, queries), { clock });
    this.heads = new HeadCache({ max: cachedAggregates });
    this.longHistories = new LongHistories(log);
  }

  /** The log is known to reach this far. */
  get head(): number {
    return this.#head;
  }

  /** Starts over at the end of a log. */
  reset(epoch: string, head: number): void {
    this.epoch = epoch;
    this.position = head;
    this.#head = head;
    this.#ahead.clear();
    this.heads = new HeadCache({ max: this.heads.max });
    this.longHistories = new LongHistories(this.#log);
  }

  listen(listener: (entries: readonly Entry[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Takes the entries of one append of this replica. */
  appended(entries: readonly Entry[]): void {
    const [first] = entries;
    if (!first) return;
    if (first.position <= this.position + 1) this.#emit(entries);
    else if (this.#ahead.size < maxEntriesAhead)
      for (const entry of entries) this.#ahead.set(entry.position, entry);
    this.grewTo(first.position + entries.length - 1);
  }

  /** Learns that the log reaches at least this far. */
  grewTo(head: number): void {
    this.#head = Math.max(this.#head, head);
    if (this.#head > this.position && !this.#reading) void this.#readOn();
  }

  /** The next page of entries after a position, from the log. */
  async read(after: number, through: number): Promise<Entry[]> {
    return (await this.#page(after, through)).map((row) => this.entryOf(row));
  }

  entryOf(row: StoredRow, commit: Commit<Aggregate> | undefined = this.#commitOf(row)): Entry {
    const { position, key, sequence, partition, flowId, hasEvents } = row;
    return { position, key, sequence, partition, flowId, commit: hasEvents ? commit : undefined };
  }

  /** Loads an aggregate from the log, in a batch with others. */
  async load(query: HeadQuery): Promise<Head> {
    const { longHistories } = this;
    const loaded = await this.#load(longHistories.shortened(query));
    const head = loaded.more ? await longHistories.replay(query, loaded.head) : loaded.head;
    if (head instanceof Error) throw head;
    return head;
  }

  /** The aggregate as it was right after a commit. */
  async headAfter({ key, sequence, commit }: CommitEntry): Promise<Head> {
    commit.head ??= await this.load({ aggregate: commit.aggregate, key, sequence });
    return commit.head;
  }

  #page(after: number, through: number): Promise<StoredRow[]> {
    return this.#log.read(after, Math.min(through, after + pageSize));
  }

  #commitOf({ key, record }: StoredRow): Commit<Aggregate> | undefined {
    const aggregate = this.#aggregates.get(key.split("/", 2)[1] as string);
    return aggregate && new Commit(aggregate, record);
  }

  #followed(row: StoredRow): Entry {
    const commit = this.#commitOf(row);
    if (commit) this.heads.follow(row.key, row.sequence, commit, this.leased.includes(row.partition));
    return this.entryOf(row, commit);
  }

  async #readOn(): Promise<void> {
    this.#reading = true;
    try {
      while (this.position < this.#head) {
        const { epoch } = this;
        const rows = await this.#page(this.position, this.#head);
        if (rows.length === 0 || epoch !== this.epoch) break;
        this.#emit(rows.map((row) => this.#ahead.get(row.position) ?? this.#followed(row)));
      }
    } catch {
      // The next heartbeat reports the outage, and starts this again.
    } finally {
      this.#reading = false;
    }
  }

  #emit(entries: readonly Entry[]): void {
    const fresh = entries.filter(({ position }) => position > this.position);
    if (fresh.length === 0) return;
    this.position += fresh.length;
    if (this.#ahead.size > 0) for (const { position } of fresh) this.#ahead.delete(position);
    for (const listener of this.#listeners) listener(fresh);
  }
}
