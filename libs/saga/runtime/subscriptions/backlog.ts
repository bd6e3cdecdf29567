/** Counts, by subscription, the commits and receipts that this replica has taken and not yet handled or parked. */
export class Backlog {
  readonly #counts = new Map<string, number>();

  of(subscription: string): number {
    return this.#counts.get(subscription) ?? 0;
  }

  add(subscription: string, change: number): void {
    const count = this.of(subscription) + change;
    if (count > 0) this.#counts.set(subscription, count);
    else this.#counts.delete(subscription);
  }

  /** Counts one piece of work until it has ended, either way. */
  during(subscription: string, work: Promise<void>): Promise<void> {
    const ended = (): void => this.add(subscription, -1);
    this.add(subscription, 1);
    work.then(ended, ended);
    return work;
  }
}
