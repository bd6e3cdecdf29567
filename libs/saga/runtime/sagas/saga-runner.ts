import { toBinary } from "@bufbuild/protobuf";
import type { Attributes } from "@opentelemetry/api";
import { ReceiptSchema } from "#gen/wow/v1/envelope_pb.js";
import { ChangeTimerSchema } from "#gen/wow/v1/timer_pb.js";
import type { Directory } from "../../domain/directory.js";
import { RejectedError } from "../../domain/errors.js";
import type { Command, Handler } from "../../domain/handler.js";
import { shortName } from "../../domain/names.js";
import { keyFrom } from "../../domain/ref.js";
import { receiptHandler, type Saga } from "../../domain/saga.js";
import { timersSubscription } from "../../domain/timer.js";
import type { Commit } from "../log/commit.js";
import { allEnded, inTurn, promised } from "../promises.js";
import type { Delivery } from "../subscriptions/delivery.js";
import { type Invocation, invocationOfReceipt, invocationsOfCommit } from "./invocation.js";
import type { Derived, Invoker } from "./invoker.js";
import type { WholeReceipt } from "./records.js";
import { type Cause, commandTypeOf, type Router } from "./router.js";

interface Options {
  readonly context: string;
  readonly sagas: readonly Saga[];
  readonly directory: Directory;
  readonly invoker: Invoker;
  readonly router: Router;
  readonly delivery: Delivery;
}

/** A handler that returns more commands than this has them sent in parts, which keeps the queues bounded. */
const commandsAtOnce = 256;

/** Gives commits and receipts to their handlers, and sends what those derive. An attempt may throw, or reject. */
export class SagaRunner {
  readonly #options: Options;
  readonly #sagaOf: ReadonlyMap<string, Saga>;

  constructor(options: Options) {
    this.#options = options;
    this.#sagaOf = new Map(options.sagas.flatMap((saga) => saga.handlers.map(({ name }) => [name, saga])));
  }

  /** One attempt at a commit. It resolves once every derived command is durable. */
  handleCommit(
    handler: Handler,
    commit: Commit,
    how: { signal: AbortSignal; repeated: boolean; consumed?: Attributes },
  ): Promise<void> {
    const invocations = invocationsOfCommit(this.#options.context, handler, commit, how);
    return inTurn(invocations, (invocation) => this.#run(invocation, how.signal));
  }

  /** Resolves once the receipt is handled or parked. One without a handler parks its source aggregate. */
  deliverReceipt(receipt: WholeReceipt, signal: AbortSignal, consumed?: Attributes): Promise<void> {
    const { executionId, flowId } = receipt.origin;
    const handler = this.#handlerOf(receipt);
    return this.#options.delivery.deliver({
      subscription: handler?.name ?? executionId.subscription,
      signal,
      attempts: handler?.attempts,
      attempt: () => this.handleReceipt(receipt, signal, consumed),
      describe: () => ({
        key: keyFrom(this.#options.context, executionId.ref),
        kind: "receipt",
        position: 0,
        payload: toBinary(ReceiptSchema, receipt),
        flowId,
        causeId: receipt.commandId,
        trace: receipt,
      }),
    });
  }

  /** One attempt at a receipt. */
  handleReceipt(receipt: WholeReceipt, signal: AbortSignal, consumed?: Attributes): Promise<void> {
    const handler = this.#handlerOf(receipt);
    if (handler)
      return this.#run(invocationOfReceipt(this.#options.directory, handler, receipt, consumed), signal);
    const { commandType, rejection, origin } = receipt;
    const what = rejection ? `was rejected (${rejection.code}: ${rejection.message})` : "committed";
    const message = `${shortName(commandType)} ${what}, and the saga of ${origin.executionId.subscription} has no handler for that`;
    throw new RejectedError({ code: "UNHANDLED_RECEIPT", message });
  }

  /** Sends a command, and handles its receipt too if it is decided here. */
  send(command: Command, cause: Cause, signal: AbortSignal): Promise<void> {
    const { context, router } = this.#options;
    const subscription = cause.origin.executionId?.subscription ?? "";
    const wanted =
      command.schema !== ChangeTimerSchema &&
      receiptHandler(this.#sagaOf.get(subscription), "committed", commandTypeOf(command)) !== undefined;
    if (command.target.context !== context) return promised(() => router.send(command, cause, wanted));
    return router.decide(command, cause, {
      wanted,
      // An aggregate that rejects its own timer has had the last word.
      take: (receipt) =>
        subscription === timersSubscription ? undefined : this.deliverReceipt(receipt, signal),
    });
  }

  #handlerOf({ origin, rejection, commandType }: WholeReceipt): Handler | undefined {
    return receiptHandler(
      this.#sagaOf.get(origin.executionId.subscription),
      rejection ? "rejected" : "committed",
      commandType,
    );
  }

  #run(invocation: Invocation, signal: AbortSignal): Promise<void> {
    const derived = this.#options.invoker.invoke(invocation, signal);
    return derived instanceof Promise
      ? derived.then((later) => this.#sendAll(later, signal))
      : this.#sendAll(derived, signal);
  }

  #sendAll({ commands, cause }: Derived, signal: AbortSignal, start: number = 0): Promise<void> {
    const end = start + commandsAtOnce;
    const sent = allEnded(commands.slice(start, end).map((command) => this.send(command, cause, signal)));
    return end < commands.length ? sent.then(() => this.#sendAll({ commands, cause }, signal, end)) : sent;
  }
}
