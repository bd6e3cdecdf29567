/** Runs work for different keys side by side, and for each key in order. After a failure, the rest of that lane fails too. */
export class Lanes {
  readonly #last = new Map<string, Promise<void>>();

  run(key: string, work: () => Promise<void>): Promise<void> {
    const before = this.#last.get(key);
    const lane = before ? before.then(work) : work();
    const leave = (): void => {
      if (this.#last.get(key) === lane) this.#last.delete(key);
    };
    lane.then(leave, leave);
    this.#last.set(key, lane);
    return lane;
  }

  /** Settles when all that is running or waiting has. */
  idle(): Promise<unknown> {
    return Promise.allSettled(this.#last.values());
  }
}
