/** A record as it is sent. */
export interface KeyedRecord {
  readonly key: string;
  readonly value: Uint8Array;
}

export interface BrokerRecord {
  readonly topic: string;
  readonly partition: number;
  readonly offset: string;
  readonly value: Uint8Array;
}

/** Resolves once the record may be forgotten. It rejects only after `signal` aborted. */
export type RecordHandler = (record: BrokerRecord, signal: AbortSignal) => Promise<void>;

export interface Reading {
  readonly topic: string;
  /** The replicas of one group share the topic, and each group gets all of it. */
  readonly group: string;
  /** Where a new group starts. A number is a time, in milliseconds since 1970. */
  readonly start: "beginning" | "end" | number;
}

export interface Consumer {
  /** For each partition, how many records the group has handled and how many exist. */
  progress(): Promise<{ partition: number; done: number; end: number }[]>;
  /** Takes no more records, gives those in hand `graceMs` to finish, and saves its progress. */
  stop(graceMs: number): Promise<void>;
}

/** Carries records between contexts, at least once. */
export interface Broker {
  /** Its name in spans. */
  readonly system: string;
  /**
   * Resolves once the broker has all the records, and throws `UnavailableError` in an outage. The caller gives
   * one record, or several that stay within `maxOrderedBytes` by `weightOf`. Those of one key arrive in order
   * or not at all. Calls that overlap have no order between them.
   */
  send(topic: string, records: readonly KeyedRecord[]): Promise<void>;
  /** Hands over the topic's records, many at once and in order for each key, and lasts through outages. */
  consume(reading: Reading, handle: RecordHandler): Consumer;
  /** Consumers are stopped first. */
  close(): Promise<void>;
}

/** It stays under a Kafka broker's default limit of 1 MB for a batch. */
export const maxOrderedBytes = 768 * 1024;

/** The most that a record counts toward `maxOrderedBytes`. */
export function weightOf({ key, value }: KeyedRecord): number {
  return 3 * key.length + value.length + 32;
}

/** An event stream keeps every record. Any other topic has one group, and may forget what that has handled. */
export function keepsEverything(topic: string): boolean {
  return topic.endsWith(".events");
}
