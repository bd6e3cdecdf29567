import type { CommitEntry } from "../log/commit.js";
import type { Backlog } from "./backlog.js";
import type { Cursor } from "./cursor.js";
import { Lanes } from "./lanes.js";

/** One subscription at work on the partitions of one lease. */
export interface Subscription {
  /** Every commit up to here is handled or parked. */
  readonly done: number;
  /** Settles when the commits in hand have. */
  idle(): Promise<unknown>;
}

interface Handling {
  /** A projection that must have been through a commit first. */
  readonly leader: { reached(position: number): Promise<void> } | undefined;
  /** It rejects only after the lease ended. The position then stays in hand, so no checkpoint passes it. */
  deliver(entry: CommitEntry): Promise<void>;
}

/** With this many commits in hand, it takes no more. */
const maxInHand = 2048;
const pageSize = 512;

/** Hands over commits one by one: aggregates side by side, and each one's commits in order. */
export class CommitSubscription implements Subscription {
  /** Positions that are taken and not finished, in ascending order. */
  readonly #inHand = new Set<number>();
  readonly #lanes = new Lanes();
  readonly #count: (change: number) => void;
  #taken: number;
  #onRoom: (() => void) | undefined;

  constructor(cursor: Cursor, backlog: Backlog, handling: Handling) {
    this.#count = (change) => backlog.add(cursor.name, change);
    this.#taken = cursor.start;
    this.#run(cursor, handling).catch(() => undefined);
  }

  get done(): number {
    const [oldest] = this.#inHand;
    return oldest === undefined ? this.#taken : oldest - 1;
  }

  idle(): Promise<unknown> {
    return this.#lanes.idle();
  }

  async #run(cursor: Cursor, { leader, deliver }: Handling): Promise<never> {
    for (;;) {
      const { commits, through } = await cursor.next(pageSize);
      this.#count(commits.length);
      if (leader) {
        await leader.reached(commits.at(-1)?.position ?? 0).catch((error: unknown) => {
          this.#count(-commits.length);
          throw error;
        });
      }
      this.#taken = through;
      for (const entry of commits) {
        this.#inHand.add(entry.position);
        this.#lanes
          .run(entry.key, () => deliver(entry))
          .then(
            () => this.#finish(entry),
            () => this.#count(-1),
          );
      }
      if (this.#inHand.size < maxInHand) continue;
      await new Promise<void>((resolve) => {
        this.#onRoom = resolve;
      });
    }
  }

  #finish({ position }: CommitEntry): void {
    this.#inHand.delete(position);
    this.#count(-1);
    if (this.#inHand.size < maxInHand) this.#onRoom?.();
  }
}
