import { hash } from "node:crypto";
import type { Message } from "@bufbuild/protobuf";
import type { Any } from "@bufbuild/protobuf/wkt";
import type { Attributes } from "@opentelemetry/api";
import { validate as isUuid } from "uuid";
import type { Transport } from "#gen/wow/v1/log_pb.js";
import { type Aggregate, type CommandRule, Ownership } from "../../domain/aggregate.js";
import type { Directory } from "../../domain/directory.js";
import { SagameshError } from "../../domain/errors.js";
import { idAfter } from "../../domain/ids.js";
import { checkName, nameRules } from "../../domain/names.js";
import { isPacked } from "../../domain/packing.js";
import { keyOf, type Ref, refTo } from "../../domain/ref.js";
import type { Clock } from "../ports/clock.js";
import type { Trace } from "../tracing.js";
import { checkSize, decode, validate } from "../validation.js";
import { type Actor, actorFor, type Sender } from "./access.js";

/** A command as it arrives, by any transport. */
export interface Submission {
  readonly sender: Sender;
  readonly transport: Transport;
  readonly requestId: string;
  /** The aggregate's type. It may be empty if only one decides the command. */
  readonly aggregate: string;
  readonly aggregateId: string;
  readonly commandType: string;
  readonly body: Any | Message;
  readonly trace: Trace;
  /** The time past which it is no longer worth deciding. */
  readonly deadline?: number;
  /** Its sender says that it is no retry. */
  readonly firstAttempt?: boolean;
  /** Describes the record that brought it, or that brought the receipt that it follows. */
  readonly consumed?: Attributes;
}

/** A command that is known, allowed for its sender and valid. */
export interface Admitted {
  readonly aggregate: Aggregate;
  readonly rule: CommandRule;
  readonly ref: Ref;
  readonly key: string;
  readonly commandId: string;
  readonly fingerprint: string;
  readonly body: Message;
  readonly partner: string | undefined;
  readonly actor: Actor;
  readonly flowId: string;
  readonly submission: Submission;
  /** The span of its decision. */
  readonly trace: Trace;
  readonly time: number;
}

/** Names a request for good. A caller's and a saga's ids never meet, whatever they are called. */
export function commandIdOf(sender: Sender, requestId: string): string {
  return "origin" in sender
    ? idAfter(requestId, "context", sender.tenant, sender.context, requestId)
    : idAfter(
        requestId,
        "reason" in sender ? "operator" : "caller",
        sender.tenant,
        sender.subject,
        requestId,
      );
}

function findAggregate(directory: Directory<Aggregate>, { commandType, aggregate }: Submission): Aggregate {
  const deciders = directory
    .deciders(commandType)
    .filter((each) => !aggregate || each.aggregate === aggregate);
  const [only] = deciders;
  if (!only) {
    const where = aggregate ? `no aggregate "${aggregate.slice(0, 200)}"` : "no aggregate";
    throw new SagameshError(
      "UNKNOWN_COMMAND",
      `${where} of this service decides "${commandType.slice(0, 200)}"`,
    );
  }
  if (deciders.length === 1) return only;
  const names = deciders.map((each) => each.aggregate).join(" and ");
  throw new SagameshError("INVALID_ARGUMENT", `${names} decide ${commandType}: say which in "aggregate"`);
}

function targetId(aggregate: Aggregate, rule: CommandRule, actor: Actor, commandId: string): string {
  if (aggregate.ownership === Ownership.ID) return actor.owner;
  if (rule.creates) return idAfter(commandId, commandId, "aggregate");
  throw new SagameshError("INVALID_ARGUMENT", `${rule.schema.name} needs an aggregate_id`);
}

function fingerprintOf(key: string, { typeUrl, value }: Any): string {
  const type = typeUrl.slice(typeUrl.lastIndexOf("/"));
  return hash("sha256", Buffer.concat([Buffer.from(`${key}\n${type}\n`), value]), "base64url").slice(0, 22);
}

function flowIdOf(sender: Sender, clock: Clock): string {
  if (!("origin" in sender)) return clock.timeOrderedId();
  if (isUuid(sender.origin.flowId)) return sender.origin.flowId;
  throw new SagameshError("INVALID_ARGUMENT", "origin.flow_id must be a UUID");
}

/** Makes every check that needs no state: the type, then who sends it, then what it says. */
export function admit(
  directory: Directory<Aggregate>,
  submission: Submission,
  trace: Trace,
  time: number,
  clock: Clock,
): Admitted {
  const { sender, body: given } = submission;
  const aggregate = findAggregate(directory, submission);
  const rule = aggregate.commandRules.get(submission.commandType) as CommandRule;
  const actor = actorFor(sender, aggregate, rule);

  const tenant = checkName("tenant", sender.tenant, nameRules.tenant);
  const commandId = commandIdOf(sender, checkName("request_id", submission.requestId, nameRules.id));
  const id = submission.aggregateId || targetId(aggregate, rule, actor, commandId);
  const ref = refTo(aggregate, tenant, checkName("aggregate_id", id, nameRules.id));
  const key = keyOf(ref);

  if (isPacked(given)) checkSize(rule.schema.name, given.value);
  const body = isPacked(given) ? decode(rule.schema, given.value) : given;
  validate(rule.schema, body);
  const partner =
    rule.partner && checkName(`the partner of ${rule.schema.name}`, rule.partner(body), nameRules.id);
  const fingerprint = "origin" in sender || !isPacked(given) ? "" : fingerprintOf(key, given);
  const flowId = flowIdOf(sender, clock);
  return {
    aggregate,
    rule,
    ref,
    key,
    commandId,
    fingerprint,
    body,
    partner,
    actor,
    flowId,
    submission,
    trace,
    time,
  };
}
