import { create, type DescMessage, type Message } from "@bufbuild/protobuf";
import { ChangeTimerSchema } from "#gen/wow/v1/timer_pb.js";
import type { Contract } from "./contract.js";
import type { Directory } from "./directory.js";
import { RejectedError } from "./errors.js";
import type {
  Command,
  ExecutionId,
  Handle,
  Handler,
  HandlerContext,
  StateEvent,
  StateTypedEvent,
} from "./handler.js";
import { type Ids, idsFrom, stableId } from "./ids.js";
import { pack } from "./packing.js";
import { fullKeyOf, type Ref, refTo } from "./ref.js";
import { ruleField, sagaTimerName } from "./saga-timer.js";
import { checkTimer, type TimerRule } from "./timer.js";

/** What one run of a handler is given by whoever runs it. */
export interface Handling {
  /** Names the input, the same every time. All of the handler's ids come from it. */
  readonly seed: string;
  /** The command that led to the input. */
  readonly causeId: string;
  readonly executionId: ExecutionId;
  readonly directory: Directory;
  /** An earlier run on this input may have got some way. */
  readonly repeated: boolean;
  signal(): AbortSignal;
  call(command: Command): Promise<Message | undefined>;
}

type Target = string | Ref | Contract;
type Returned = Awaited<ReturnType<Handle<never>>>;

function declared(
  handler: Handler,
  list: "derives" | "calls" | "schedules",
  typeName: string | undefined,
): DescMessage {
  const schema = handler[list]?.find((each) => each.typeName === typeName);
  if (schema) return schema;
  const message = `${handler.name} does not declare ${typeName}: add it to "${list}"`;
  throw new RejectedError({ code: "UNDECLARED_COMMAND", message });
}

class Context implements HandlerContext {
  readonly #handler: Handler;
  readonly #handling: Handling;
  readonly #requestIds: Ids;
  #ids: Ids | undefined;

  constructor(handler: Handler, handling: Handling) {
    this.#handler = handler;
    this.#handling = handling;
    this.#requestIds = idsFrom(`${handling.seed}\nrequest`, handling.causeId);
  }

  readonly command = ((...args: [Target, DescMessage, object] | [DescMessage, object]): Command => {
    if (args[0] === "") throw new TypeError(`${this.#handler.name} passed an empty id to context.command`);
    const [to, schema, body] = args.length === 2 ? ["", ...args] : args;
    return this.#make(this.#resolve(to, schema), schema, body);
  }) as HandlerContext["command"];

  readonly call = async (command: Command): Promise<Message | undefined> => {
    declared(this.#handler, "calls", command.schema.typeName);
    return this.#handling.call(command);
  };

  readonly schedule = (key: string, rule: TimerRule, to: string | Ref, body: Message): Command<never> => {
    const schema = declared(this.#handler, "schedules", body.$typeName);
    checkTimer(key, rule);
    return this.#changeTimer(key, this.#resolve(to, schema), {
      rule: ruleField(rule),
      body: pack(schema, body),
    });
  };

  readonly cancel = (key: string, to: string | Ref): Command<never> => {
    const [schema, ...others] = this.#handler.schedules ?? [];
    if (typeof to === "string" && (!schema || others.length > 0)) {
      throw new TypeError(
        `${this.#handler.name} must pass context.cancel a ref, unless it "schedules" just one command`,
      );
    }
    checkTimer(key);
    return this.#changeTimer(key, this.#resolve(to, schema as DescMessage), {});
  };

  get ids(): Ids {
    this.#ids ??= idsFrom(`${this.#handling.seed}\nid`, this.#handling.causeId);
    return this.#ids;
  }

  get idempotencyKey(): string {
    return stableId(this.#handling.seed, "effect");
  }

  get signal(): AbortSignal {
    return this.#handling.signal();
  }

  #resolve(target: Target, schema: DescMessage): Ref {
    const { directory, executionId } = this.#handling;
    const { tenant } = executionId.ref;
    if (typeof target === "string") return refTo(directory.decider(schema.typeName), tenant, target);
    return "commands" in target ? refTo(target, tenant, "") : refTo(target, target.tenant, target.id);
  }

  #make(target: Ref, schema: DescMessage, body: object): Command {
    const requestId = this.#requestIds.next(`${schema.typeName} ${fullKeyOf(target)}`);
    return { requestId, target, schema, body: create(schema, body as Message) };
  }

  #changeTimer(key: string, target: Ref, firing: object): Command<never> {
    const { context, ref, version } = this.#handling.executionId;
    const timer = refTo({ context, aggregate: sagaTimerName }, ref.tenant, stableId(fullKeyOf(target), key));
    const source = { key: fullKeyOf(ref), version };
    return this.#make(timer, ChangeTimerSchema, { key, target, source, ...firing }) as Command<never>;
  }
}

/** Runs a handler once and returns its commands, without a promise unless the handler made one. */
export function derive(
  handler: Handler,
  input: object,
  handling: Handling,
): readonly Command[] | Promise<readonly Command[]> {
  const check = (returned: Returned): readonly Command[] => {
    const commands = returned ? ([] as Command[]).concat(returned) : [];
    for (const { schema } of commands)
      if (schema !== ChangeTimerSchema) declared(handler, "derives", schema?.typeName);
    return commands;
  };
  const run = (handle: Handle<never>): ReturnType<Handle<never>> =>
    handle(input as never, new Context(handler, handling));
  const { lookUp, handle } = handler;
  const returned =
    lookUp && handling.repeated
      ? Promise.resolve(run(lookUp)).then((found) => found ?? run(handle))
      : run(handle);
  return returned instanceof Promise ? returned.then(check) : check(returned);
}

/** What a handler takes from a commit: the whole of it, or each of its events of the handler's types. */
export function inputsFrom(
  { trigger }: Handler,
  commit: StateEvent<unknown>,
): (StateEvent<unknown> | StateTypedEvent<unknown>)[] {
  if (trigger.kind !== "event") return [commit];
  const { ref, owner, space, version, time, state } = commit;
  return commit.events
    .filter((event) => trigger.events?.some(({ typeName }) => typeName === event.$typeName))
    .map((event) => ({ ref, owner, space, version, time, state, event }));
}
