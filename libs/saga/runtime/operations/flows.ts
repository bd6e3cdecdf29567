import { create, fromBinary } from "@bufbuild/protobuf";
import { DecisionSchema } from "#gen/wow/v1/log_pb.js";
import { type PendingTimer, PendingTimerSchema } from "#gen/wow/v1/operations_pb.js";
import { TimerSchema } from "#gen/wow/v1/timer_pb.js";
import { derive } from "../../domain/derive.js";
import type { Command, ExecutionId, Handler } from "../../domain/handler.js";
import { typeNameOf } from "../../domain/packing.js";
import { commandIdOf } from "../commands/admission.js";
import type { CommitEntry } from "../log/commit.js";
import type { StoredTimer } from "../ports/timers.js";
import { invocationsOfCommit } from "../sagas/invocation.js";
import { hasPassed } from "../subscriptions/passed.js";
import { maxFlowDecisions } from "../waits.js";
import { describeParked } from "./parked.js";
import type { Answer, Operations, Parts } from "./parts.js";
import { leastPositions } from "./statuses.js";

const pageSize = 200;

export function describeTimer({ name, dueAt, record }: StoredTimer): PendingTimer {
  const { target, body, cron, origin } = fromBinary(TimerSchema, record);
  return create(PendingTimerSchema, {
    key: name,
    target,
    commandType: body && typeNameOf(body),
    dueAt,
    cron,
    causeId: origin?.causeId,
  });
}

function flowIdOf({ record }: StoredTimer): string {
  return fromBinary(TimerSchema, record).origin?.flowId ?? "";
}

/** A send leaves no row, but a pure handler can be asked again what it sent. One that may do I/O is not. */
async function sentBy(
  handler: Handler,
  entry: CommitEntry,
  { service: { context }, plan, feed }: Parts,
): Promise<object[]> {
  const pure = !handler.reacts && !handler.calls?.length && handler.handle.constructor === Function;
  if (!pure || !plan.sendsToPeers) return [];
  await feed.headAfter(entry);
  return invocationsOfCommit(context, handler, entry.commit, { repeated: false }).flatMap(
    ({ input, seed, cause: { origin } }) => {
      const executionId = origin.executionId as ExecutionId;
      const signal = (): AbortSignal => AbortSignal.abort();
      const derived = derive(handler, input, {
        seed,
        causeId: origin.causeId,
        executionId,
        directory: plan.directory,
        repeated: false,
        signal,
        call: Promise.reject,
      });
      if (derived instanceof Promise) {
        derived.catch(() => undefined);
        return [];
      }
      return derived
        .filter(({ target }) => target.context !== context)
        .map(({ requestId, target, schema }: Command) => ({
          causeId: origin.causeId,
          subscription: handler.name,
          commandId: commandIdOf({ context, tenant: target.tenant, origin }, requestId),
          commandType: schema.typeName,
          target,
        }));
    },
  );
}

export function flowOperations(parts: Parts): Operations<"readFlow" | "listTimers" | "listUnfinished"> {
  const { plan, feed } = parts;
  const { log, coordination, parking, timers, clock } = parts.ports;

  return {
    async readFlow({ flowId: given }, { caller: { tenant } }): Answer<"readFlow"> {
      const flowId = given.toLowerCase();
      // Read first, so that a commit which is handled meanwhile shows as unhandled, and never as lost.
      const checkpoints = await coordination.checkpoints();
      const controls = await coordination.controls();
      const rows = await log.flow(flowId, tenant, maxFlowDecisions);
      const [filter, page] = [
        { tenants: [tenant], flowId },
        { after: 0, limit: pageSize },
      ];
      const parked = await parking.list(filter, page);
      const skipped = await parking.list(filter, { ...page, skipped: true });
      const unhandled: object[] = [];
      const sent: object[] = [];
      for (const entry of rows.map((row) => feed.entryOf(row) as CommitEntry)) {
        for (const follower of plan.followers.filter(({ selection }) =>
          entry.commit?.isPickedBy(selection),
        )) {
          const { name: subscription } = follower;
          const paused = controls.some(
            ({ name, pausedNote }) => name === subscription && pausedNote !== null,
          );
          const isParked = [...parked, ...skipped].some(
            (each) => each.subscription === subscription && each.position === entry.position,
          );
          if (isParked) continue;
          if (!hasPassed(checkpoints, subscription, entry))
            unhandled.push({ causeId: entry.commit.context.commandId, subscription, paused });
          else if ("handler" in follower)
            sent.push(...(await sentBy(follower.handler, entry, parts).catch(() => [])));
        }
      }
      const pending = await timers.of([...new Set(rows.map(({ key }) => key))]);
      return {
        decisions: rows.map(({ record }) => fromBinary(DecisionSchema, record)),
        unhandled,
        sent,
        timers: pending.filter((timer) => flowIdOf(timer) === flowId).map(describeTimer),
        parked: parked.map(describeParked),
        skipped: skipped.map(describeParked),
        truncated: rows.length === maxFlowDecisions,
      };
    },

    async listTimers(_request, { caller: { tenant } }): Answer<"listTimers"> {
      return { timers: (await timers.soonest(tenant, pageSize)).map(describeTimer) };
    },

    async listUnfinished({ olderThanSeconds }, { caller: { tenant } }): Answer<"listUnfinished"> {
      const ageMs = olderThanSeconds * 1000;
      const parked = await parking.list({ tenants: [tenant] }, { after: 0, limit: pageSize });
      const open = await timers.oldest(tenant, ageMs, pageSize);
      const flows = [
        ...parked.map(({ flowId, key, subscription, parkedAt }) => ({
          flowId,
          key,
          reason: "parked",
          waitsFor: subscription,
          since: parkedAt,
        })),
        ...open.map((each) => ({
          flowId: flowIdOf(each),
          key: each.key,
          reason: "timer",
          waitsFor: each.name,
          since: each.setAt,
        })),
      ];
      const checkpoints = await coordination.checkpoints();
      const positions = leastPositions(checkpoints);
      const head = await coordination.head();
      for (const { name, selection } of plan.followers) {
        for (const entry of await feed.read(Math.min(head, positions.get(name) ?? head), head)) {
          const { key, flowId, commit } = entry;
          if (
            !key.startsWith(`${tenant}/`) ||
            !commit?.isPickedBy(selection) ||
            hasPassed(checkpoints, name, entry)
          )
            continue;
          flows.push({ flowId, key, reason: "unhandled", waitsFor: name, since: commit.decision.time });
        }
      }
      const old = flows.filter(({ since }) => ageMs === 0 || clock.now() - since >= ageMs);
      return { flows: old.sort((one, other) => one.since - other.since).slice(0, pageSize) };
    },
  };
}
