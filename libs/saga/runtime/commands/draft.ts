import { type DescMessage, type Message, toBinary } from "@bufbuild/protobuf";

import { ErrorSchema } from "#gen/wow/v1/error_pb.js";
import { type Decision, DecisionSchema } from "#gen/wow/v1/log_pb.js";
import { decide, eventSchema } from "../../domain/decide.js";
import { idsFrom } from "../../domain/ids.js";
import { pack } from "../../domain/packing.js";
import { encodeEach } from "../encode-each.js";
import { partitionOf } from "../log/commit.js";
import { type Head, headOf } from "../log/head.js";
import type { NewRow } from "../ports/log.js";
import { type TimerDraft, timerDrafts, timerRowsOf } from "../timers/timer-rows.js";
import { checkSize, maxMessageBytes } from "../validation.js";
import { ownersOf } from "./access.js";
import type { Admitted } from "./admission.js";

/** No load folds more decisions than this. */
const snapshotInterval = 32;

/** A decision that is made, but not yet on disk. */
export interface Draft {
  readonly key: string;
  readonly decision: Decision;
  readonly events: readonly Message[];
  readonly head: Head;
  /** The activity after it, as `decide` takes it and as it is stored. */
  readonly activityState: Message | undefined;
  readonly activity: NewRow["activity"];
  readonly timers: readonly TimerDraft[] | undefined;
  readonly snapshot: NewRow["snapshot"];
  /** About how much there is to store. */
  readonly bytes: number;
}

/** The bytes of those parts of a decision whose size is not fixed, or a little more. */
function sizeOf({
  events,
  result,
  rejection,
  operator,
  owner,
  space,
  causeId,
  subscription,
  reason,
}: Decision): number {
  const text =
    operator.length + owner.length + space.length + causeId.length + subscription.length + reason.length;
  const answer = rejection ? toBinary(ErrorSchema, rejection).length : (result?.value.length ?? 0);
  return events.reduce(
    (sum, { typeUrl, value }) => sum + typeUrl.length + value.length + 12,
    3 * text + answer,
  );
}

/** Decides a command on a head. */
export function draft(
  command: Admitted,
  before: Head,
  activityBefore: Message | undefined,
  epoch: string,
): Draft {
  const { aggregate, rule, ref, key, commandId, actor, flowId, partner, submission, trace, time } = command;
  const origin = "origin" in submission.sender ? submission.sender.origin : undefined;
  const { owner, space } = ownersOf(aggregate, ref.id, actor, before);
  const {
    events,
    result,
    rejection,
    activity,
    timers = [],
    state,
  } = decide(aggregate, rule, before, command.body, {
    ref,
    owner,
    operator: actor.operator,
    derived: origin !== undefined,
    now: time,
    ids: idsFrom(commandId),
    activity: activityBefore,
  });

  const sequence = before.sequence + 1;
  const version = before.version + (events.length > 0 ? 1 : 0);
  const decision: Decision = {
    $typeName: "wow.v1.Decision",
    ref,
    sequence,
    version,
    epoch,
    commandId,
    commandType: rule.schema.typeName,
    fingerprint: command.fingerprint,
    events: events.map((event) => pack(eventSchema(aggregate, event.$typeName), event)),
    result: result && rule.result && pack(rule.result, result),
    rejection,
    operator: actor.operator,
    owner,
    space,
    flowId,
    causeId: origin?.causeId ?? "",
    subscription: origin?.executionId?.subscription ?? "",
    transport: submission.transport,
    time,
    traceparent: trace.traceparent,
    tracestate: trace.tracestate,
    reason: "reason" in submission.sender ? submission.sender.reason : "",
  };
  const size = sizeOf(decision);
  if (size > maxMessageBytes)
    checkSize(`the decision on ${rule.schema.name}`, toBinary(DecisionSchema, decision));

  const snapshots = sequence - before.snapshotAt >= snapshotInterval;
  const snapshot = snapshots
    ? { revision: aggregate.revision, state: toBinary(aggregate.state, state) }
    : undefined;
  const activityRow = activity && {
    partner: partner as string,
    state: toBinary(aggregate.activityState as DescMessage, activity.state),
    finished: activity.finished,
  };
  const changes = timers.length > 0 ? timerDrafts(timers, decision, origin) : undefined;
  const timerBytes = changes?.reduce((sum, { set }) => sum + (set?.timer.body.value.length ?? 0), 0) ?? 0;
  return {
    key,
    decision,
    events,
    head: headOf(decision, state, snapshots ? sequence : before.snapshotAt),
    activityState: activity?.state,
    activity: activityRow,
    timers: changes,
    snapshot,
    bytes: size + timerBytes + (snapshot?.state.length ?? 0) + (activityRow?.state.length ?? 0),
  };
}

/** Encodes what the drafts have to store. */
export function rowsOf(drafts: readonly Draft[]): NewRow[] {
  const records = encodeEach(
    "decisions",
    drafts.map(({ decision }) => decision),
  );
  const timers = timerRowsOf(drafts);
  return drafts.map(({ key, decision, activity, snapshot }, index) => ({
    key,
    sequence: decision.sequence,
    commandId: decision.commandId,
    flowId: decision.flowId,
    partition: partitionOf(key),
    hasEvents: decision.events.length > 0,
    record: records[index] as Uint8Array,
    activity,
    timers: timers[index],
    snapshot,
  }));
}
