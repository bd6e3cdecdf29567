import { fromBinary } from "@bufbuild/protobuf";
import { type Decision, DecisionSchema, Transport } from "#gen/wow/v1/log_pb.js";
import type { CommandRule } from "../../domain/aggregate.js";
import { UnavailableError } from "../../domain/errors.js";
import { Commit, type Entry } from "../log/commit.js";
import type { Feed } from "../log/feed.js";
import { emptyHead, type Head } from "../log/head.js";
import type { HeadCache } from "../log/head-cache.js";
import type { LongHistories } from "../log/long-histories.js";
import type { Metrics } from "../metrics.js";
import type { Clock } from "../ports/clock.js";
import type { Log, LogWriter, NewRow } from "../ports/log.js";
import type { Admitted } from "./admission.js";
import { playRound, type Round, type Turn } from "./round.js";

/** A decision that is on disk. */
export interface Stored {
  readonly decision: Decision;
  readonly record: Uint8Array;
}

interface Waiting {
  readonly command: Admitted;
  /** How often it was decided on a head that another replica had moved. */
  conflicts: number;
  /** It threw once, perhaps only because its cached state was stale. */
  failedBefore: boolean;
  resolve(stored: Stored): void;
  reject(error: unknown): void;
}

const roundSize = 256;
/** Callers who are answered in smaller rounds send their next commands while the rest are being decided. */
const callersRoundSize = 128;
/** After this many conflicts a command is decided under the log's lock, so no replica starves another. */
const conflictsBeforeLocking = 2;

export function storedFrom(record: Uint8Array): Stored {
  return { decision: fromBinary(DecisionSchema, record), record };
}

/**
 * Decides this replica's commands in rounds: load, decide, append. It decides on cached state and does not
 * look for duplicates first. The append finds both kinds of mistake, and what it refuses is decided again.
 */
export class Executor {
  readonly #log: Log;
  readonly #feed: Feed;
  readonly #clock: Clock;
  readonly #metrics: Metrics;
  readonly #onAppend: (head: number) => void;
  /** Commands that last made a new aggregate, and so are decided without a load. The append finds a wrong guess. */
  readonly #creating = new Set<CommandRule>();
  #queue: Waiting[] = [];
  /** The commands that wait for their aggregate's history to be replayed, by its key. */
  readonly #setAside = new Map<string, Waiting[]>();
  #running = false;

  constructor(options: {
    log: Log;
    feed: Feed;
    clock: Clock;
    metrics: Metrics;
    onAppend(head: number): void;
  }) {
    this.#onAppend = options.onAppend;
    this.#log = options.log;
    this.#metrics = options.metrics;
    this.#feed = options.feed;
    this.#clock = options.clock;
  }

  /** Resolves to the request's one decision, whether it is made now or was made before. */
  execute(command: Admitted): Promise<Stored> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ command, conflicts: 0, failedBefore: false, resolve, reject });
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#running || this.#queue.length === 0) return;
    this.#running = true;
    this.#clock.soon(async () => {
      const batch = this.#takeBatch();
      try {
        await this.#run(batch);
      } catch (error) {
        // The append may have committed, so the cache can no longer be trusted.
        for (const { command, reject } of batch) {
          this.#feed.heads.delete(command.key);
          reject(error);
        }
      }
      this.#running = false;
      this.#schedule();
    });
  }

  #cached({ key, rule, aggregate }: Admitted, mayGuess: boolean): Head | undefined {
    const head = this.#feed.heads.get(key);
    this.#metrics.lookUp("aggregate", head !== undefined);
    return head ?? (mayGuess && this.#creating.has(rule) ? emptyHead(aggregate) : undefined);
  }

  #takeBatch(): Waiting[] {
    const now = this.#clock.now();
    const callerIsNext = this.#queue[0]?.command.submission.transport === Transport.GATEWAY;
    return this.#queue.splice(0, callerIsNext ? callersRoundSize : roundSize).filter((waiting) => {
      const { command, reject } = waiting;
      if (this.#setAside.size > 0 && this.#setAside.get(command.key)?.push(waiting)) return false;
      if (now <= (command.submission.deadline ?? now)) return true;
      reject(
        new UnavailableError("the deadline passed before the command's turn", { code: "DEADLINE_EXCEEDED" }),
      );
      return false;
    });
  }

  async #run(batch: readonly Waiting[]): Promise<void> {
    const { epoch, heads, longHistories } = this.#feed;
    const commands = batch.map(({ command }) => command);
    const mayGuess = batch.every(({ conflicts, failedBefore }) => conflicts === 0 && !failedBefore);
    const play = (log: LogWriter): Promise<Round> =>
      playRound(log, epoch, commands, {
        cached: (command) => this.#cached(command, mayGuess),
        shortened: longHistories.shortened,
      });
    const contended = batch.some(({ conflicts }) => conflicts >= conflictsBeforeLocking);
    const round = await (contended ? this.#log.exclusively(play) : play(this.#log));

    const decided = this.#publish(batch, round, heads);
    if (decided.size === batch.length) return;
    const maybeEarlier = commands.filter((_, index) => {
      const turn = round.turns[index] as Turn;
      return (
        turn.kind === "failed" || (turn.kind === "drafted" && round.appended.refused.get(turn.row)?.duplicate)
      );
    });
    const records =
      maybeEarlier.length > 0 ? await this.#log.find(maybeEarlier.map((each) => each.commandId)) : [];
    for (const stored of records.map(storedFrom)) decided.set(stored.decision.commandId, stored);
    this.#queue = [...this.#settleTheRest(batch, round, decided, longHistories), ...this.#queue];
  }

  /** Answers the commands whose rows were stored, and shows those rows to the cache and the feed. */
  #publish(
    batch: readonly Waiting[],
    { turns, rows, appended }: Round,
    heads: HeadCache,
  ): Map<string, Stored> {
    const decided = new Map<string, Stored>();
    const entries: Entry[] = [];
    for (const [index, { command, resolve }] of batch.entries()) {
      const turn = turns[index] as Turn;
      if (turn.kind !== "drafted" || appended.refused.has(turn.row)) continue;
      const { decision, head } = turn.draft;
      const { key, sequence, partition, flowId, record, hasEvents } = rows[turn.row] as NewRow;
      if (sequence === 1 && command.rule.creates) this.#creating.add(command.rule);
      const commit = hasEvents ? new Commit(command.aggregate, record, turn.draft) : undefined;
      entries.push({
        position: appended.after + entries.length + 1,
        key,
        sequence,
        partition,
        flowId,
        commit,
      });
      heads.set(key, head);
      const stored = { decision, record };
      decided.set(command.commandId, stored);
      resolve(stored);
    }
    this.#feed.appended(entries);
    if (entries.length > 0) {
      this.#metrics.appended(entries.length);
      this.#onAppend(appended.after + entries.length);
    }
    return decided;
  }

  /** Answers the duplicates and the failures, and returns the commands that need another round. */
  #settleTheRest(
    batch: readonly Waiting[],
    { turns, appended }: Round,
    decided: Map<string, Stored>,
    longHistories: LongHistories,
  ): Waiting[] {
    const discarded = new Set<string>();
    return batch.filter((waiting, index) => {
      const turn = turns[index] as Turn;
      const { key, commandId } = waiting.command;
      const refusal = turn.kind === "drafted" ? appended.refused.get(turn.row) : undefined;
      if (refusal) discarded.add(key);
      if (refusal?.stale) {
        waiting.conflicts++;
        this.#creating.delete(waiting.command.rule);
      }
      if (refusal?.stale || turn.kind === "failed") this.#feed.heads.delete(key);

      const stored = turn.kind === "refused" ? undefined : decided.get(commandId);
      if (stored) waiting.resolve(stored);
      else if (turn.kind === "long") this.#waitForReplay(waiting, turn.head, longHistories);
      else if (turn.kind === "refused" && !discarded.has(key)) waiting.reject(turn.error);
      else if (turn.kind === "failed" && waiting.failedBefore && !discarded.has(key))
        waiting.reject(turn.error);
      else {
        waiting.failedBefore ||= turn.kind === "failed";
        return true;
      }
      return false;
    });
  }

  /** However the replay ends, the next round takes up from there, and reports what is wrong. */
  #waitForReplay(waiting: Waiting, from: Head, longHistories: LongHistories): void {
    const { aggregate, key } = waiting.command;
    if (this.#setAside.get(key)?.push(waiting)) return;
    const commands = [waiting];
    this.#setAside.set(key, commands);
    const resume = (): void => {
      this.#setAside.delete(key);
      this.#queue = [...commands, ...this.#queue];
      this.#schedule();
    };
    longHistories.replay({ aggregate, key }, from).then(resume, resume);
  }
}
