import type { Time } from "../domain/service.js";
import type { StoredTimer, TimerStore } from "../runtime/ports/timers.js";
import type { Row } from "./decisions.js";

interface Timer extends Omit<StoredTimer, "now"> {
  readonly partition: number;
  readonly repeats: boolean;
  readonly setAt: number;
}

function placeOf({ key, name }: Pick<Timer, "key" | "name">): string {
  return `${key}\n${name}`;
}

export class MemoryTimers implements TimerStore {
  readonly #clock: Time;
  readonly #timers = new Map<string, Timer>();

  constructor(clock: Time) {
    this.#clock = clock;
  }

  /** When the next timer that fires only once is due. */
  get nextDueAt(): number {
    return Math.min(...this.#where(({ repeats }) => !repeats).map(({ dueAt }) => dueAt));
  }

  /** Makes the changes that a stored row asks for. */
  change({ key, partition, timers = [] }: Row): void {
    const setAt = this.#clock.now();
    for (const { name, set } of timers) {
      this.#timers.delete(placeOf({ key, name }));
      if (!set) continue;
      const { due, ...rest } = set;
      const dueAt = Math.ceil("at" in due ? due.at : setAt + due.after);
      this.#timers.set(placeOf({ key, name }), { ...rest, key, name, partition, dueAt, setAt });
    }
  }

  async due({
    partitions,
    withinMs,
    except,
    limit,
  }: Parameters<TimerStore["due"]>[0]): Promise<StoredTimer[]> {
    const by = this.#clock.now() + withinMs;
    return this.#where(
      ({ dueAt, partition, id }) => dueAt <= by && partitions.includes(partition) && !except.includes(id),
    ).slice(0, limit);
  }

  async fired(timers: Parameters<TimerStore["fired"]>[0]): Promise<void> {
    for (const { timer, nextAt } of timers) {
      const place = placeOf(timer);
      const kept = this.#timers.get(place);
      if (kept?.id !== timer.id || kept.dueAt !== timer.dueAt) continue;
      if (nextAt === undefined) this.#timers.delete(place);
      else this.#timers.set(place, { ...kept, dueAt: nextAt });
    }
  }

  async of(keys: readonly string[]): Promise<StoredTimer[]> {
    return this.#where(({ key }) => keys.includes(key));
  }

  async soonest(tenant: string, limit: number): Promise<StoredTimer[]> {
    return this.#where(({ key }) => key.startsWith(`${tenant}/`)).slice(0, limit);
  }

  async oldest(tenant: string, ageMs: number, limit: number): ReturnType<TimerStore["oldest"]> {
    const by = this.#clock.now() - ageMs;
    return this.#where(({ key, repeats, setAt }) => key.startsWith(`${tenant}/`) && !repeats && setAt <= by)
      .sort((one, other) => one.setAt - other.setAt)
      .slice(0, limit);
  }

  /** Earliest first. */
  #where(matches: (timer: Timer) => boolean): (Timer & StoredTimer)[] {
    return [...this.#timers.values()]
      .filter(matches)
      .map((timer) => ({ ...timer, now: this.#clock.now() }))
      .sort((one, other) => one.dueAt - other.dueAt);
  }
}
