import { type Clock, systemClock } from "./ports/clock.js";
import { promised } from "./promises.js";

interface Options<Item> {
  readonly limit?: number;
  readonly weigh?: (item: Item) => number;
  readonly clock?: Clock;
}

interface Batch<Item, Outcome> {
  readonly items: Item[];
  readonly outcome: Promise<Outcome>;
  weight: number;
  settle(outcome: Promise<Outcome>): void;
}

/** Returns the function that adds an item to the newest batch, or to a new one if that is full or has left. */
function batches<Item, Outcome>(
  run: (items: Item[]) => Promise<Outcome>,
  { limit = 512, weigh = () => 1, clock = systemClock }: Options<Item>,
): (item: Item) => Batch<Item, Outcome> {
  const waiting: Batch<Item, Outcome>[] = [];
  let running = false;

  function open(): Batch<Item, Outcome> {
    let settle!: Batch<Item, Outcome>["settle"];
    const outcome = new Promise<Outcome>((resolve) => {
      settle = resolve;
    });
    const batch = { items: [], outcome, weight: 0, settle };
    waiting.push(batch);
    return batch;
  }

  function next(): void {
    running = waiting.length > 0;
    if (running) clock.soon(flush);
  }

  function flush(): void {
    const { items, outcome, settle } = waiting.shift() as Batch<Item, Outcome>;
    settle(promised(() => run(items)));
    outcome.then(next, next);
  }

  return (item) => {
    const weight = weigh(item);
    const newest = waiting.at(-1);
    const batch = newest && newest.weight + weight <= limit ? newest : open();
    batch.items.push(item);
    batch.weight += weight;
    if (!running) next();
    return batch;
  };
}

/**
 * Turns a function of many items into a function of one. One batch is in flight at a time, in the order
 * of the calls, and holds all that arrived meanwhile: a lone call waits for nothing, and load makes batches grow.
 * `run` returns a result for each item, or nothing. If it throws, so does every call of that batch.
 */
export function batched<Item, Result = void>(
  // biome-ignore lint/suspicious/noConfusingVoidType: a batch of writes has no results
  run: (items: Item[]) => Promise<readonly Result[] | void>,
  options: Options<Item> = {},
): (item: Item) => Promise<Result> {
  const add = batches(run, options);
  return (item) => {
    const { items, outcome } = add(item);
    const index = items.length - 1;
    return outcome.then((results) => results?.[index] as Result);
  };
}

/** Like `batched`, where there are no results. The calls of one batch then share one promise. */
export function batchedWrites<Item>(
  run: (items: Item[]) => Promise<void>,
  options: Options<Item> = {},
): (item: Item) => Promise<void> {
  const add = batches(run, options);
  return (item) => add(item).outcome;
}
