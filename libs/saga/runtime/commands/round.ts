import { type DescMessage, fromBinary, type Message } from "@bufbuild/protobuf";
import { type Head, type HeadQuery, type Loaded, loadPage } from "../log/head.js";
import type { Appended, LogWriter, NewRow } from "../ports/log.js";
import { guard } from "./access.js";
import type { Admitted } from "./admission.js";
import { type Draft, draft, rowsOf } from "./draft.js";

/** What became of one command in a round, before the append is taken into account. */
export type Turn =
  | { readonly kind: "drafted"; readonly draft: Draft; readonly row: number }
  /** The scope guard turned it away. */
  | { readonly kind: "refused"; readonly error: unknown }
  /** Loading or deciding threw. */
  | { readonly kind: "failed"; readonly error: unknown }
  /** Its aggregate has more history to fold after this head than a round waits for. */
  | { readonly kind: "long"; readonly head: Head }
  /** An earlier command of this round is the same request, or the round was full. */
  | { readonly kind: "undecided" };

export interface Round {
  /** One for each command. */
  readonly turns: readonly Turn[];
  readonly rows: readonly NewRow[];
  readonly appended: Appended;
}

/** What is known of aggregates without asking the log. */
interface Memory {
  cached(command: Admitted): Head | undefined;
  shortened(query: HeadQuery): HeadQuery;
}

const maxRoundBytes = 4 * 1024 * 1024;

async function headsFor(
  log: LogWriter,
  commands: readonly Admitted[],
  { cached, shortened }: Memory,
): Promise<{ heads: Map<string, Head | Error>; long: Set<string> }> {
  const heads = new Map<string, Head | Error>();
  const long = new Set<string>();
  const missing = new Map<string, Admitted>();
  for (const command of commands) {
    const head = heads.get(command.key) ?? (missing.has(command.key) ? undefined : cached(command));
    if (head) heads.set(command.key, head);
    else missing.set(command.key, command);
  }
  const queries = [...missing.values()].map(({ aggregate, key }) => shortened({ aggregate, key }));
  const loaded = await loadPage(log, queries);
  for (const [index, { key }] of queries.entries()) {
    const { head, more } = loaded[index] as Loaded;
    heads.set(key, head);
    if (more) long.add(key);
  }
  return { heads, long };
}

/**
 * Decides many commands and appends them in one statement. A command sees the pending decisions
 * before it, so a hot aggregate waits for the disk once a round, not once a command.
 */
export async function playRound(
  log: LogWriter,
  epoch: string,
  commands: readonly Admitted[],
  memory: Memory,
): Promise<Round> {
  const { heads, long } = await headsFor(log, commands, memory);
  // Read after the heads: an activity may then be newer than its head, which the append finds, but never older.
  const partnered = commands.filter(
    (command): command is Admitted & { partner: string } => !!command.partner,
  );
  const stored = partnered.length > 0 ? await log.activities(partnered) : [];
  const storedActivities = new Map<Admitted, Uint8Array | undefined>(
    partnered.map((each, index) => [each, stored[index]]),
  );
  const pendingActivities = new Map<string, Message>();
  const drafted = new Set<string>();
  const drafts: Draft[] = [];
  let bytes = 0;

  function activityOf(command: Admitted): Message | undefined {
    if (!command.partner) return undefined;
    const pending = pendingActivities.get(`${command.key}\n${command.partner}`);
    const state = storedActivities.get(command);
    return pending ?? (state && fromBinary(command.aggregate.activityState as DescMessage, state));
  }

  function take(command: Admitted): Turn {
    const head = heads.get(command.key) as Head | Error;
    if (head instanceof Error) return { kind: "failed", error: head };
    if (long.has(command.key)) return { kind: "long", head };
    try {
      guard(command.aggregate, command.ref.id, command.actor, head);
    } catch (error) {
      return { kind: "refused", error };
    }
    if (drafted.has(command.commandId) || bytes > maxRoundBytes) return { kind: "undecided" };
    try {
      const made = draft(command, head, activityOf(command), epoch);
      heads.set(command.key, made.head);
      if (made.activityState) pendingActivities.set(`${command.key}\n${command.partner}`, made.activityState);
      drafted.add(command.commandId);
      bytes += made.bytes;
      return { kind: "drafted", draft: made, row: drafts.push(made) - 1 };
    } catch (error) {
      return { kind: "failed", error };
    }
  }

  const turns = commands.map(take);
  const rows = rowsOf(drafts);
  return {
    turns,
    rows,
    appended: rows.length > 0 ? await log.append(epoch, rows) : { after: 0, refused: new Map() },
  };
}
