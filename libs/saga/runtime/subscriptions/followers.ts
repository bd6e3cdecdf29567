import type { CommitEntry } from "../log/commit.js";
import type { Feed } from "../log/feed.js";
import type { Broker } from "../ports/broker.js";
import type { Clock } from "../ports/clock.js";
import type { Checkpoint } from "../ports/coordination.js";
import type { ParkedWork } from "../ports/parking.js";
import type { SagaRunner } from "../sagas/saga-runner.js";
import type { Backlog } from "./backlog.js";
import { Cursor, type Page } from "./cursor.js";
import type { Delivery } from "./delivery.js";
import { commitWork, type Follower, type HandlerFollower } from "./follower.js";
import { PageSubscription } from "./page-subscription.js";
import type { Fence, Projector } from "./projector.js";
import { publish } from "./publisher.js";
import { CommitSubscription, type Subscription } from "./subscription.js";

interface Options {
  readonly followers: readonly Follower[];
  readonly feed: Feed;
  readonly delivery: Delivery;
  readonly backlog: Backlog;
  readonly runner: SagaRunner;
  readonly projector: Projector;
  readonly broker: Broker | undefined;
  readonly clock: Clock;
}

export interface Running {
  readonly name: string;
  readonly generation: number;
  readonly subscription: Subscription;
}

/** Everything that follows this context's log: handlers, projections and publishers. */
export class Followers {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Starts each from its checkpoints in the partitions, to run until the signal aborts. */
  start(partitions: readonly number[], all: readonly Checkpoint[], signal: AbortSignal): Running[] {
    const { followers, feed, delivery, backlog, clock } = this.#options;
    const paged = new Map<string, PageSubscription>();
    // Another replica may have begun on anything up to here.
    const handledBefore = feed.head;

    return followers.map((follower) => {
      const { name, selection } = follower;
      const own = all.filter(
        ({ subscription, partition }) => subscription === name && partitions.includes(partition),
      );
      const checkpoints = new Map(own.map(({ partition, position }) => [partition, position]));
      const generation = own[0]?.generation ?? 0;
      const cursor = new Cursor({ name, selection, checkpoints, feed, delivery, signal });
      if ("handler" in follower) {
        const subscription = new CommitSubscription(cursor, backlog, {
          leader: follower.handler.after && paged.get(follower.handler.after.name),
          deliver: (entry) => this.#deliverCommit(follower, entry, entry.position <= handledBefore, signal),
        });
        return { name, generation, subscription };
      }
      const fence = { partitions, generation, signal };
      const subscription = new PageSubscription(cursor, clock, (page) =>
        this.#deliverPage(follower, page, fence),
      );
      paged.set(name, subscription);
      return { name, generation, subscription };
    });
  }

  /** One attempt at a parked commit. */
  async retry({ id, subscription, position }: ParkedWork, signal: AbortSignal): Promise<void> {
    const { followers, feed, runner, projector } = this.#options;
    const follower = followers.find(({ name }) => name === subscription);
    const [entry] = (await feed.read(position - 1, position)) as CommitEntry[];
    if (!follower || follower.kind === "publisher" || !entry?.commit) {
      throw new Error(`${subscription} is not a handler of position ${position} here`);
    }
    if (follower.kind === "projection") return projector.retry(follower.projection, entry, id);
    await feed.headAfter(entry);
    await runner.handleCommit(follower.handler, entry.commit, { signal, repeated: true });
  }

  #deliverCommit(
    { name, handler }: HandlerFollower,
    entry: CommitEntry,
    old: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { delivery, feed, runner } = this.#options;
    let repeats = old ? 1 : 0;
    const handle = (): Promise<void> =>
      runner.handleCommit(handler, entry.commit, { signal, repeated: repeats++ > 0 });
    return delivery.deliver({
      subscription: name,
      signal,
      attempts: handler.attempts,
      ordered: true,
      attempt: () => (entry.commit.head ? handle() : feed.headAfter(entry).then(handle)),
      describe: () => commitWork("commit", entry),
    });
  }

  #deliverPage(follower: Exclude<Follower, HandlerFollower>, page: Page, fence: Fence): Promise<void> {
    const { projector, delivery, broker } = this.#options;
    if (follower.kind === "projection") return projector.deliver(follower.projection, page, fence);
    return delivery.throughOutages(follower.name, fence.signal, () =>
      publish(broker as Broker, follower.topic, page.commits),
    );
  }
}
