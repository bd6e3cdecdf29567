import { create, type DescMessage, type Message } from "@bufbuild/protobuf";
import { type SendRequest, SendRequestSchema, type SendResponse } from "#gen/wow/v1/gateway_pb.js";
import type { Contract } from "../domain/contract.js";
import { RejectedError } from "../domain/errors.js";
import { pack, unpack } from "../domain/packing.js";
import type { Ref } from "../domain/ref.js";
import { systemClock } from "../runtime/ports/clock.js";
import type { Committed, SendOptions } from "./types.js";

/** The request that every attempt at one command repeats. */
export function requestOf(
  { aggregate }: Contract,
  schema: DescMessage,
  body: Message,
  { id: aggregateId, requestId = systemClock.timeOrderedId() }: SendOptions,
): SendRequest {
  return create(SendRequestSchema, {
    requestId,
    aggregate,
    aggregateId,
    body: pack(schema, create(schema, body)),
  });
}

/** @throws RejectedError if the command was decided against. */
export function committedOf(
  { results }: Contract,
  schema: DescMessage,
  { ref, version, result, rejection, flowId, traceId }: SendResponse,
): Committed<unknown> {
  if (rejection) throw new RejectedError(rejection);
  return { ref: ref as Ref, version, result: unpack(results[schema.name], result), flowId, traceId };
}
