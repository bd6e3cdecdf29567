import { LRUCache } from "lru-cache";
import type { Aggregate } from "../../domain/aggregate.js";
import { evolve } from "../../domain/decide.js";
import type { Commit } from "./commit.js";
import { emptyHead, type Head, headOf } from "./head.js";

/** The latest heads that this replica knows in one epoch, by key. Each is on disk, but the log may have a later one. */
export class HeadCache extends LRUCache<string, Head> {
  /**
   * Takes another replica's decision. A cached aggregate is moved past it, and so is a new one that is `wanted`.
   * The commit then has its head, and neither its handlers nor the next command load anything.
   */
  follow(key: string, sequence: number, commit: Commit<Aggregate>, wanted: boolean): void {
    const { aggregate } = commit;
    const before = this.peek(key) ?? (wanted ? emptyHead(aggregate) : undefined);
    if (!before || before.sequence >= sequence) return;
    this.delete(key);
    if (before.sequence < sequence - 1) return;
    try {
      commit.head = headOf(
        commit.decision,
        evolve(aggregate, before.state, commit.events),
        before.snapshotAt,
      );
      this.set(key, commit.head);
    } catch {
      // Whoever needs the aggregate loads it, and reports what is wrong.
    }
  }
}
