import type { Any } from "@bufbuild/protobuf/wkt";
import type { Origin } from "#gen/wow/v1/envelope_pb.js";
import type { Decision } from "#gen/wow/v1/log_pb.js";
import type { Timer } from "#gen/wow/v1/timer_pb.js";
import { stableId } from "../../domain/ids.js";
import { pack } from "../../domain/packing.js";
import type { Ref } from "../../domain/ref.js";
import { nextCronTime, type TimerChange, type TimerRule, timersSubscription } from "../../domain/timer.js";
import { encodeEach } from "../encode-each.js";
import { originOf } from "../log/origin.js";
import type { TimerRow } from "../ports/log.js";
import { checkSize } from "../validation.js";

function dueOf(rule: TimerRule, time: number): Due | undefined {
  if (!("cron" in rule)) return rule;
  const at = nextCronTime(rule.cron, time);
  return at === undefined ? undefined : { at };
}

type Due = NonNullable<TimerRow["set"]>["due"];

/** A timer's row before it is encoded. */
export interface TimerDraft {
  readonly name: string;
  readonly set?: { readonly timer: Timer & { readonly body: Any }; readonly due: Due };
}

/** A decision's changes to its timers. A saga's timer fires as if that saga had sent it. */
export function timerDrafts(
  changes: readonly TimerChange[],
  decision: Decision,
  sagaOrigin: Origin | undefined,
): TimerDraft[] {
  return changes.map(({ key: name, firing }) => {
    const due = firing && dueOf(firing.rule, decision.time);
    if (!firing || !due) return { name };
    const { rule, schema, body, target } = firing;
    const { commandId, traceparent, tracestate } = decision;
    const id = stableId(commandId, "timer", name);
    const cron = "cron" in rule ? rule.cron : "";
    const origin =
      target && sagaOrigin
        ? { ...sagaOrigin, causeId: commandId }
        : originOf(decision, (decision.ref as Ref).context, { name: timersSubscription });
    const timer = {
      $typeName: "wow.v1.Timer" as const,
      id,
      target: target ?? decision.ref,
      body: pack(schema, body),
      origin,
      cron,
      traceparent,
      tracestate,
    };
    checkSize(`the timer ${name}`, timer.body.value);
    return { name, set: { timer, due } };
  });
}

/** The timer rows of each decision. The timers of all of them are encoded together, which is faster. */
export function timerRowsOf(
  drafts: readonly { readonly timers: readonly TimerDraft[] | undefined }[],
): (TimerRow[] | undefined)[] {
  const toEncode: Timer[] = [];
  for (const { timers } of drafts) for (const { set } of timers ?? []) if (set) toEncode.push(set.timer);
  const records = encodeEach("timers", toEncode);

  let taken = 0;
  return drafts.map(({ timers }) =>
    timers?.map(({ name, set }): TimerRow => {
      if (!set) return { name };
      const { timer, due } = set;
      const record = records[taken++] as Uint8Array;
      return { name, set: { id: timer.id, due, repeats: timer.cron !== "", record } };
    }),
  );
}
