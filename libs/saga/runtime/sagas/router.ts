import type { Message } from "@bufbuild/protobuf";
import { type Attributes, SpanKind, type Tracer } from "@opentelemetry/api";
import type { Origin } from "#gen/wow/v1/envelope_pb.js";
import type { SendRequest } from "#gen/wow/v1/gateway_pb.js";
import { Transport } from "#gen/wow/v1/log_pb.js";
import type { Directory } from "../../domain/directory.js";
import {
  CallFailedException,
  CallRejectedException,
  isRefusal,
  messageOf,
  RejectedError,
} from "../../domain/errors.js";
import type { Command } from "../../domain/handler.js";
import { checkName, nameRules, shortName } from "../../domain/names.js";
import { isPacked, pack, typeNameOf, unpack } from "../../domain/packing.js";
import { keyOf } from "../../domain/ref.js";
import type { Dispatcher } from "../commands/dispatcher.js";
import type { Broker } from "../ports/broker.js";
import type { Calls } from "../ports/calls.js";
import type { Clock } from "../ports/clock.js";
import { rpcAttributes } from "../span-attributes.js";
import { inSpan, startSpan, type Trace } from "../tracing.js";
import { checkSize } from "../validation.js";
import { Producer } from "./producer.js";
import { type DerivedSubmission, decideForReceipt, type Receipts } from "./receipt.js";
import type { WholeReceipt } from "./records.js";
import type { Topics } from "./topics.js";

/** What every command of one handling has in common. */
export interface Cause {
  readonly origin: Origin;
  readonly trace: Trace;
  /** Describes the record that brought the receipt, if one did. */
  readonly consumed?: Attributes;
  /** A timer sent the command. */
  readonly timer?: boolean;
}

/** A timer's command comes packed. */
export function commandTypeOf({ schema, body }: Command): string {
  return isPacked(body) ? typeNameOf(body) : schema.typeName;
}

interface Options {
  readonly context: string;
  readonly directory: Directory;
  readonly dispatcher: Dispatcher;
  readonly broker: Broker | undefined;
  /** The node reads its topic of receipts. */
  readonly sendsToPeers: boolean;
  readonly calls: Calls;
  readonly topics: Topics;
  readonly tracer: Tracer;
  readonly clock: Clock;
}

/** Takes derived commands and receipts where they have to go. */
export class Router {
  readonly #options: Options;
  readonly #commands = new Map<string, Producer<"envelopes">>();
  readonly #receipts = new Map<string, Producer<"receipts">>();

  constructor(options: Options) {
    this.#options = options;
  }

  /** Has a command for this context decided now, and passes its receipt on if that is wanted or a rejection. */
  decide(command: Command, cause: Cause, receipts: Receipts): Promise<void> {
    const { context, dispatcher } = this.#options;
    const { requestId, target, body } = command;
    const { origin, trace, consumed, timer } = cause;
    const submission: DerivedSubmission = {
      sender: { context, tenant: target.tenant, origin },
      transport: timer ? Transport.TIMER : Transport.LOCAL,
      requestId,
      aggregate: target.aggregate,
      aggregateId: target.id,
      commandType: commandTypeOf(command),
      body,
      trace,
      consumed,
    };
    return decideForReceipt(dispatcher, target, submission, receipts);
  }

  /** Sends a command for another context to the broker. It throws at once if the command cannot go there. */
  send(command: Command, { origin, trace }: Cause, wantsReceipt: boolean): Promise<void> {
    const { context, sendsToPeers } = this.#options;
    const { requestId, target } = command;
    if (!sendsToPeers) {
      const message = `${context} would never read a rejection from ${target.context}.${target.aggregate}: add its contract to "peers"`;
      throw new RejectedError({ code: "UNKNOWN_TARGET", message });
    }
    const commandType = commandTypeOf(command);
    const body = pack(command.schema, command.body);
    checkSize(commandType, body.value);
    const key = target.id ? keyOf(target) : requestId;
    checkSize("the target's id", key);
    return this.#producer(this.#commands, "envelopes", target.context).send({
      name: `send ${shortName(commandType)}`,
      key,
      parent: trace,
      bytes: body.value.length,
      message: {
        $typeName: "wow.v1.CommandEnvelope",
        requestId,
        target,
        body,
        origin,
        wantsReceipt,
        traceparent: "",
        tracestate: "",
      },
    });
  }

  /** Returns a receipt to the context that sent the command. */
  sendReceipt(receipt: WholeReceipt): Promise<void> {
    const { origin, commandType, result, rejection, traceparent, tracestate } = receipt;
    const { context, ref } = origin.executionId;
    return this.#producer(this.#receipts, "receipts", context).send({
      name: `send ${rejection ? "rejection" : "receipt"} of ${shortName(commandType)}`,
      key: keyOf(ref),
      parent: { traceparent, tracestate },
      bytes: result?.value.length ?? 0,
      message: receipt,
    });
  }

  /** Sends a command over gRPC, and returns its result once it is committed. */
  call(
    { requestId, target, schema, body }: Command,
    { origin, trace }: Cause,
    firstAttempt: boolean,
  ): Promise<Message | undefined> {
    const { calls, directory, tracer } = this.#options;
    const { tenant, aggregate, id: aggregateId } = target;
    const packed = pack(schema, body);
    const request: SendRequest = {
      $typeName: "wow.v1.SendRequest",
      requestId,
      aggregate,
      aggregateId,
      body: packed,
      tenant,
      origin,
      firstAttempt,
    };
    return inSpan(
      startSpan(tracer, `call ${schema.name}`, SpanKind.CLIENT, trace, rpcAttributes),
      async (sent) => {
        const { rejection, result } = await calls
          .call(target.context, request, sent)
          .catch((error: unknown) => {
            if (isRefusal(error)) throw new CallRejectedException(error.detail);
            throw new CallFailedException(
              `${target.context} gave no result for ${schema.name}: ${messageOf(error)}`,
              error,
            );
          });
        if (rejection) throw new CallRejectedException(rejection);
        return unpack(directory.result(target, schema.typeName), result);
      },
    );
  }

  #producer<List extends "envelopes" | "receipts">(
    known: Map<string, Producer<List>>,
    list: List,
    context: string,
  ): Producer<List> {
    const found = known.get(context);
    if (found) return found;
    const { topics, broker, tracer, clock } = this.#options;
    checkName("the target's context", context, nameRules.context);
    const topic = list === "envelopes" ? topics.commands(context) : topics.receipts(context);
    if (!broker) throw new Error(`${topic} cannot be reached: set wow.kafka.bootstrap-servers`);
    const producer = new Producer({ list, topic, broker, tracer, clock });
    known.set(context, producer);
    return producer;
  }
}
