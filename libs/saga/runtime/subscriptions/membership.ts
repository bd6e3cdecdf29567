import type { Feed } from "../log/feed.js";
import { type Pulse, partitionCount } from "../ports/coordination.js";
import type { Logger } from "../ports/logger.js";
import type { Consumers } from "../sagas/consumers.js";
import { failureFields } from "../tracing.js";
import { repeat } from "../waiting.js";
import type { Delivery } from "./delivery.js";
import { Lease, type LeaseParts } from "./lease.js";
import type { Parking, Retry } from "./parking.js";

interface Parts extends LeaseParts {
  readonly logger: Logger;
  readonly leaseMs: number;
  readonly retry: Retry;
  readonly feed: Feed;
  readonly parking: Parking;
  readonly delivery: Delivery;
  readonly consumers: Consumers;
}

const allPartitions = Array.from({ length: partitionCount }, (_, partition) => partition);
const heartbeatsPerLease = 5;

/**
 * Makes this process one of a context's replicas: it beats, takes its share of the partitions, and gives up
 * the rest. A replica that lost a lease unawares may repeat work, but the store refuses its checkpoints.
 */
export class Membership {
  /** The last heartbeat reached the database. */
  connected = false;
  alone = true;
  /** Why it does no work, while its database is a restored one whose new epoch has not been started. */
  halted: string | undefined;
  readonly #parts: Parts;
  readonly #left = new AbortController();
  #lease: Lease | undefined;
  #rewinds = 0;
  #beating: Promise<void> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Resolves after the first heartbeat, and throws if that fails. */
  async join(): Promise<void> {
    const { clock, logger, leaseMs } = this.#parts;
    await this.#beat();
    this.connected = true;
    this.#beating = repeat(clock, leaseMs / heartbeatsPerLease, this.#left.signal, async () => {
      try {
        await this.#beat();
        if (!this.connected) logger.info({}, "the database is back");
        this.connected = true;
      } catch (error) {
        if (this.connected) logger.error(failureFields(error, undefined), "the database is away");
        this.connected = false;
      }
    });
  }

  /** Hands the partitions over at once, so that nobody waits for the lease to run out. */
  async leave(graceMs: number): Promise<void> {
    this.#left.abort();
    if (!this.#beating) return;
    await this.#beating;
    await this.#lease?.end(graceMs);
    await this.#parts.coordination.leave(this.#parts.member);
  }

  async #beat(): Promise<void> {
    const { coordination, member, leaseMs, feed, parking, delivery, consumers, retry } = this.#parts;
    const pulse = await coordination.heartbeat(member, leaseMs);
    this.alone = pulse.members.length === 1;
    this.#noteRestore(pulse.restored);
    // Without an epoch no command is taken, and no cache is asked.
    const epoch = this.halted ? "" : pulse.epoch;
    if (epoch !== feed.epoch) {
      this.#lease?.abandon();
      this.#lease = undefined;
      feed.reset(epoch, pulse.head);
    }
    if (this.halted) return;
    feed.grewTo(pulse.head);

    const paused = pulse.controls.filter(({ pausedNote }) => pausedNote !== null).map(({ name }) => name);
    delivery.pauseOnly(paused);

    const held = await this.#rebalance(pulse);
    feed.leased = held;
    await parking.refresh();
    consumers.follow(pulse.controls, epoch);
    if (held.length === 0) return;
    if (!this.#lease) {
      // The last holder may have begun on commits that came after the pulse.
      feed.grewTo(await coordination.head());
      this.#lease = new Lease(held, await coordination.checkpoints(), this.#parts);
    }
    await parking.retryDue(held, paused, retry, this.#lease.signal);
  }

  #noteRestore(sign: string | undefined): void {
    const halted =
      sign && `the database has been restored: ${sign}. Start a new epoch with \`sagamesh epoch\``;
    if (halted && !this.halted) this.#parts.logger.error({}, halted);
    this.halted = halted;
  }

  /** Moves toward an even share, and ends the lease if that changes what this replica holds, or after a rewind. */
  async #rebalance({ members, held, controls }: Pulse): Promise<number[]> {
    const { coordination, member, leaseMs } = this.#parts;
    const share = allPartitions.filter((partition) => members[partition % members.length] === member);
    const missing = share.filter((partition) => !held.includes(partition));
    const surplus = held.filter((partition) => !share.includes(partition));
    const claimed = missing.length > 0 ? await coordination.claim(member, missing) : [];
    const holds = share.filter((partition) => held.includes(partition) || claimed.includes(partition));

    const rewinds = controls.reduce((sum, { generation }) => sum + generation, 0);
    if (
      this.#lease &&
      (claimed.length > 0 || rewinds !== this.#rewinds || `${this.#lease.partitions}` !== `${holds}`)
    ) {
      await this.#lease.end(leaseMs / heartbeatsPerLease);
      this.#lease = undefined;
    }
    this.#rewinds = rewinds;
    if (surplus.length > 0) await coordination.release(member, surplus);
    return holds;
  }
}
