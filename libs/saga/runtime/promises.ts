// These stand in for `async` functions on the path of every command, where each frame would stay alive until the disk answers.

/** Settles once all the work has, and fails if any of it did. A retry then overlaps none of it. */
export function allEnded(work: readonly Promise<void>[]): Promise<void> {
  const [first = Promise.resolve()] = work;
  // Writes that went into one batch share their promise.
  if (work.every((each) => each === first)) return first;
  return Promise.allSettled(work).then((outcomes) => {
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  });
}

/** Starts the work, and turns what it throws at once into a rejection. */
export function promised<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return work();
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Does the work for one item after another, and stops at the first failure. */
export function inTurn<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
  let done: Promise<void> | undefined;
  for (const item of items) done = done ? done.then(() => work(item)) : work(item);
  return done ?? Promise.resolve();
}
