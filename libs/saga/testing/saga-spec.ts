import { deepStrictEqual } from "node:assert";
import { create, type DescMessage, type Message } from "@bufbuild/protobuf";
import { ExecutionIdSchema } from "#gen/wow/v1/envelope_pb.js";
import { ErrorSchema } from "#gen/wow/v1/error_pb.js";
import { type ChangeTimer, ChangeTimerSchema } from "#gen/wow/v1/timer_pb.js";
import type { Aggregate } from "../domain/aggregate.js";
import type { Contract } from "../domain/contract.js";
import { evolve } from "../domain/decide.js";
import { derive, inputsFrom } from "../domain/derive.js";
import { Directory } from "../domain/directory.js";
import { CallRejectedException, type ErrorDetail } from "../domain/errors.js";
import type { Command, ExecutionId, Handler } from "../domain/handler.js";
import { typeNameOf, unpack } from "../domain/packing.js";
import { type Ref, refTo, sameType } from "../domain/ref.js";
import { receiptHandler, type Saga } from "../domain/saga.js";
import { timerChangeOf } from "../domain/saga-timer.js";
import type { TimerRule } from "../domain/timer.js";
import type { Rejection } from "../domain/verdict.js";
import { readable } from "./readable.js";

type AnyContract = Contract<DescMessage, DescMessage, object>;

/** A command by its target and its body. The target is an id, a ref, or "" for a new aggregate. */
export type ExpectedCommand = readonly [target: string | Ref, body: Message];

/** A timer that was set, with its rule and its command, or one that was cancelled. */
export type ExpectedSchedule = readonly [
  key: string,
  target: string | Ref,
  rule?: TimerRule,
  command?: Message,
];

export interface SagaCheck {
  /** The saga made exactly these calls and derived exactly these commands, in this order. */
  expect(expected: {
    derives?: readonly ExpectedCommand[];
    calls?: readonly ExpectedCommand[];
    timers?: readonly ExpectedSchedule[];
  }): Promise<void>;
}

/** Which derived command a receipt answers: the commit's aggregate, and the id of the command's target. */
interface Answered {
  readonly source: readonly [AnyContract, string];
  readonly target: string;
}

export interface SagaSpec {
  /** Sets what `context.call` gets for a type of command: a result, a rejection, or an error to throw. */
  answering(command: DescMessage, answer: Message | Rejection | Error | undefined): SagaSpec;
  /** Gives the saga a commit. For an aggregate, the state comes from `before` and the commit's own events. */
  commit(
    source: AnyContract,
    id: string,
    commit: { before?: readonly Message[]; events: readonly Message[] },
  ): SagaCheck;
  committed(command: DescMessage, receipt: Answered & { result?: Message }): SagaCheck;
  rejected(
    command: DescMessage,
    receipt: Answered & { error: Pick<ErrorDetail, "code" | "message"> },
  ): SagaCheck;
}

const tenant = "tenant";

/** Runs a saga's handlers in memory. `contracts` are those of its service and its peers. */
export function sagaSpec(saga: Saga, contracts: readonly AnyContract[]): SagaSpec {
  const directory = new Directory(contracts as readonly Contract[]);
  const schemas = contracts.flatMap(({ commands }) => commands);
  const answers = new Map<DescMessage, Message | Rejection | Error | undefined>();

  const show = ([target, body]: ExpectedCommand): unknown => ({
    to: typeof target === "string" ? refTo(directory.decider(body.$typeName), tenant, target) : target,
    body: readable(body, schemas),
  });
  const showTimer = ([key, target, rule, body]: ExpectedSchedule): unknown => ({
    key,
    to: typeof target === "string" ? target : target.id,
    rule,
    body: body && readable(body, schemas),
  });
  const shownTimer = ({ body }: Command): unknown => {
    const { key, target, body: packed } = body as ChangeTimer;
    const schema = schemas.find(({ typeName }) => packed && typeName === typeNameOf(packed));
    return showTimer([
      key,
      target as Ref,
      timerChangeOf(body as ChangeTimer).firing?.rule,
      unpack(schema, packed),
    ]);
  };
  const executionOf = (source: AnyContract, id: string, version: number): ExecutionId => ({
    ...create(ExecutionIdSchema, { subscription: saga.name, version }),
    ref: refTo(source, tenant, id),
  });
  const shown = ({ target, body }: Command): unknown => show([target, body]);

  function checking(executionId: ExecutionId, runs: () => { handler: Handler; input: object }[]): SagaCheck {
    return {
      async expect({
        derives = [],
        calls = [],
        timers = [],
      }: Parameters<SagaCheck["expect"]>[0]): Promise<void> {
        const made = { calls: [] as unknown[], derives: [] as unknown[], timers: [] as unknown[] };
        async function call(command: Command): Promise<Message | undefined> {
          made.calls.push(shown(command));
          if (!answers.has(command.schema))
            throw new Error(`${command.schema.name} was called: give it an answer`);
          const answer = answers.get(command.schema);
          if (answer instanceof Error) throw answer;
          if (answer && !("$typeName" in answer)) throw new CallRejectedException(answer.rejection);
          return answer;
        }
        for (const [index, { handler, input }] of runs().entries()) {
          const handling = {
            seed: `${index}`,
            causeId: "",
            executionId,
            directory,
            call,
            repeated: false,
            signal: (): AbortSignal => new AbortController().signal,
          };
          for (const command of await derive(handler, input, handling)) {
            if (command.schema === ChangeTimerSchema) made.timers.push(shownTimer(command));
            else made.derives.push(shown(command));
          }
        }
        deepStrictEqual(made, {
          calls: calls.map(show),
          derives: derives.map(show),
          timers: timers.map(showTimer),
        });
      },
    };
  }

  function receipt(
    kind: "committed" | "rejected",
    { typeName, name }: DescMessage,
    answered: Answered,
    outcome: object,
  ): SagaCheck {
    const executionId = executionOf(...answered.source, 1);
    return checking(executionId, () => {
      const handler = receiptHandler(saga, kind, typeName);
      if (!handler && kind === "rejected")
        throw new Error(`${saga.name} has no handler for a rejected ${name}, so it would park`);
      const ref = refTo(
        directory.deciders(typeName)[0] ?? { context: "", aggregate: "" },
        tenant,
        answered.target,
      );
      const input = {
        commandId: "command",
        commandType: typeName,
        ref,
        aggregateId: ref.id,
        executionId,
        ...outcome,
      };
      return handler ? [{ handler, input }] : [];
    });
  }

  const spec: SagaSpec = {
    answering(command, answer): SagaSpec {
      answers.set(command, answer);
      return spec;
    },
    commit: (source, id, { before = [], events }) =>
      checking(executionOf(source, id, before.length + 1), () => {
        const aggregate = source as Aggregate;
        const state = aggregate.initial && evolve(aggregate, aggregate.initial, [...before, ...events]);
        const commit = {
          ref: refTo(aggregate, tenant, id),
          owner: "owner",
          space: "",
          version: before.length + 1,
          time: 0,
          events,
          state,
        };
        return saga.handlers
          .filter(({ trigger }) => "aggregate" in trigger && sameType(trigger.aggregate, source))
          .flatMap((handler) => inputsFrom(handler, commit).map((input) => ({ handler, input })));
      }),
    committed: (command, answered) => receipt("committed", command, answered, { result: answered.result }),
    rejected: (command, answered) =>
      receipt("rejected", command, answered, { error: create(ErrorSchema, answered.error) }),
  };
  return spec;
}
