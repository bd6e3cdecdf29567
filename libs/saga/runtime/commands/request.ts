import type { SendRequest, SendResponse } from "#gen/wow/v1/gateway_pb.js";
import type { Decision } from "#gen/wow/v1/log_pb.js";
import { SagameshError } from "../../domain/errors.js";
import { shortName } from "../../domain/names.js";
import { typeNameOf } from "../../domain/packing.js";
import { traceIdOf } from "../tracing.js";
import type { Submission } from "./admission.js";

/** A gateway request as the dispatcher takes it. */
export function submissionOf(
  { requestId, aggregate, aggregateId, body, firstAttempt }: SendRequest,
  { sender, transport, trace, deadline }: Pick<Submission, "sender" | "transport" | "trace" | "deadline">,
): Submission {
  if (!body) throw new SagameshError("INVALID_ARGUMENT", "the request has no body");
  return {
    sender,
    transport,
    requestId,
    aggregate,
    aggregateId,
    commandType: typeNameOf(body),
    body,
    trace,
    deadline,
    firstAttempt,
  };
}

export function responseOf(decision: Decision): SendResponse {
  const { ref, version, result, rejection, flowId } = decision;
  return {
    $typeName: "wow.v1.SendResponse",
    ref,
    version,
    result,
    rejection,
    flowId,
    traceId: traceIdOf(decision),
  };
}

/** A decision in a few words, none of which is personal data. */
export function outcomeOf({ rejection, events }: Decision): string {
  if (rejection) return `rejected: ${rejection.code}`;
  return events.map((event) => shortName(typeNameOf(event))).join(", ") || "no-op";
}
