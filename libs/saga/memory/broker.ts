import { setMaxListeners } from "node:events";
import { partitionOf } from "../runtime/log/commit.js";
import type { Broker, Consumer, KeyedRecord, Reading, RecordHandler } from "../runtime/ports/broker.js";
import type { Clock } from "../runtime/ports/clock.js";
import { atMost } from "../runtime/waiting.js";
import { type Member, Place, type SentRecord } from "./place.js";

interface Group {
  readonly topic: string;
  readonly places: readonly Place[];
  members: readonly Member[];
}

const partitions = 4;

/** Topics with partitions and consumer groups, as Kafka has them. It keeps every record. */
export class MemoryBroker implements Broker {
  readonly system = "memory";
  readonly #clock: Clock;
  readonly #topics = new Map<string, SentRecord[][]>();
  readonly #groups = new Map<string, Group>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The groups that have records left to handle. */
  get behind(): string[] {
    return [...this.#groups]
      .filter(
        ([, { places, members }]) =>
          members.length > 0 && places.some(({ done, records }) => done < records.length),
      )
      .map(([name]) => name);
  }

  async send(topic: string, sent: readonly KeyedRecord[]): Promise<void> {
    for (const { key, value } of sent) {
      const partition = partitionOf(key) % partitions;
      const records = this.#partitionsOf(topic)[partition] as SentRecord[];
      records.push({ topic, partition, offset: `${records.length}`, value, sentAt: this.#clock.now() });
    }
    for (const group of this.#groups.values()) if (group.topic === topic) this.#deliver(group);
  }

  consume(reading: Reading, handle: RecordHandler): Consumer {
    const group = this.#groups.get(reading.group) ?? this.#newGroup(reading);
    const stopped = new AbortController();
    setMaxListeners(0, stopped.signal);
    const member: Member = { handle, signal: stopped.signal, inHand: new Set() };
    group.members = [...group.members, member];
    this.#deliver(group);
    return {
      progress: async () =>
        group.places.map(({ done, records }, partition) => ({ partition, done, end: records.length })),
      stop: async (graceMs) => {
        stopped.abort();
        group.members = group.members.filter((each) => each !== member);
        this.#deliver(group);
        await atMost(this.#clock, graceMs, Promise.all(member.inHand));
      },
    };
  }

  async close(): Promise<void> {}

  #partitionsOf(topic: string): SentRecord[][] {
    const all = this.#topics.get(topic) ?? Array.from({ length: partitions }, () => []);
    this.#topics.set(topic, all);
    return all;
  }

  #newGroup({ topic, group: name, start }: Reading): Group {
    const since = start === "beginning" ? 0 : start === "end" ? Number.POSITIVE_INFINITY : start;
    const places = this.#partitionsOf(topic).map(
      (records) => new Place(records, records.filter(({ sentAt }) => sentAt < since).length),
    );
    const group = { topic, places, members: [] };
    this.#groups.set(name, group);
    return group;
  }

  #deliver(group: Group): void {
    this.#clock.soon(() => {
      const { places, members } = group;
      for (const [partition, place] of places.entries()) place.handTo(members[partition % members.length]);
    });
  }
}
