import type { Decision } from "#gen/wow/v1/log_pb.js";
import { isRefusal } from "../../domain/errors.js";
import type { Ref } from "../../domain/ref.js";
import type { SagaSender } from "../commands/access.js";
import { commandIdOf, type Submission } from "../commands/admission.js";
import type { Dispatcher } from "../commands/dispatcher.js";
import type { WholeReceipt } from "./records.js";

export type DerivedSubmission = Submission & { readonly sender: SagaSender };

/** What becomes of a derived command's receipt. */
export interface Receipts {
  /** Otherwise only a rejection gets one. */
  readonly wanted: boolean;
  take(receipt: WholeReceipt): Promise<void> | undefined;
}

type Outcome = Pick<Decision, "commandId" | "ref" | "result" | "rejection" | "traceparent" | "tracestate">;

function receiptOf(
  { commandType, sender: { origin } }: DerivedSubmission,
  { commandId, ref, result, rejection, traceparent, tracestate }: Outcome,
): WholeReceipt {
  return {
    $typeName: "wow.v1.Receipt",
    commandId,
    commandType,
    ref,
    origin,
    result,
    rejection,
    traceparent,
    tracestate,
  } as WholeReceipt;
}

/**
 * Has a derived command decided here, and resolves once its receipt is taken too.
 * A refusal is a rejection as well, though none is stored.
 */
export function decideForReceipt(
  dispatcher: Dispatcher,
  target: Ref,
  submission: DerivedSubmission,
  receipts: Receipts,
): Promise<void> {
  return dispatcher.submit(submission).then(
    (decision) =>
      receipts.wanted || decision.rejection ? receipts.take(receiptOf(submission, decision)) : undefined,
    (error: unknown) => {
      if (!isRefusal(error)) throw error;
      const { traceparent, tracestate } = submission.trace;
      const commandId = commandIdOf(submission.sender, submission.requestId);
      return receipts.take(
        receiptOf(submission, { commandId, ref: target, rejection: error.detail, traceparent, tracestate }),
      );
    },
  );
}
