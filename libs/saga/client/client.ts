import {
  type DescMessage,
  type DescMethod,
  type DescService,
  fromBinary,
  type Message,
} from "@bufbuild/protobuf";
import { trace } from "@opentelemetry/api";
import type { SendResponse, StreamRead } from "#gen/wow/v1/gateway_pb.js";
import type { Contract } from "../domain/contract.js";
import { SagameshError } from "../domain/errors.js";
import { metadataWith, openChannel } from "../grpc/channel.js";
import { CommandStream } from "../grpc/command-stream.js";
import { callStreaming, callUnary, sendUnary } from "../grpc/requests.js";
import { encode, pathOf } from "../grpc/wire.js";
import { type Trace, traceOf } from "../runtime/tracing.js";
import { committedOf, requestOf } from "./command.js";
import { retrying, usualTimeoutMs } from "./retrying.js";
import { Shedding } from "./shedding.js";
import type { Client, ClientOptions, Committed, SendOptions } from "./types.js";
import { waitFor } from "./wait.js";

function activeTrace(): Trace {
  return traceOf(trace.getActiveSpan()?.spanContext());
}

/** Connects when first used. */
export function createClient({
  url,
  token,
  tls,
  timeoutMs: defaultTimeoutMs = usualTimeoutMs,
  retryMs,
  unary,
  maxWaiting = 4096,
}: ClientOptions): Client {
  const channel = openChannel(url, tls);
  const watchChannel = openChannel(url, tls, { longCalls: true });
  const ownToken = typeof token === "string" ? (): string => token : token;
  const stream = new CommandStream(channel, ownToken);
  const shedding = new Shedding(maxWaiting);
  let closed = false;

  function whileOpen<Result>(
    timeoutMs: number,
    attempt: (leftMs: number) => Promise<Result>,
  ): Promise<Result> {
    const unlessClosed = (leftMs: number): Promise<Result> => {
      if (closed) throw new SagameshError("CANCELLED", "the client is closed");
      return attempt(leftMs);
    };
    return retrying(timeoutMs, unlessClosed, retryMs);
  }

  function clientFor(userToken: string | undefined): Client {
    const send: typeof sendNow = (contract, schema, body, options) =>
      shedding.run(schema.typeName, () => sendNow(contract, schema, body, options));

    async function sendNow(
      contract: Contract,
      schema: DescMessage,
      body: Message,
      options: SendOptions = {},
    ): Promise<Committed<unknown>> {
      const request = requestOf(contract, schema, body, options);
      const parent = activeTrace();
      let attempts = 0;
      const response = await whileOpen(options.timeoutMs ?? defaultTimeoutMs, async (leftMs) => {
        request.firstAttempt = ++attempts === 1 && options.requestId === undefined;
        const outgoing = { request, trace: parent, timeoutMs: leftMs, token: userToken };
        return unary
          ? sendUnary(channel, outgoing, userToken ?? ownToken())
          : ((await stream.send(outgoing)).response as SendResponse);
      });
      return committedOf(contract, schema, response);
    }

    async function readOnce(method: DescMethod, request: object, timeoutMs: number): Promise<Message> {
      if (unary)
        return callUnary(channel, method, request, {
          metadata: metadataWith(userToken ?? ownToken()),
          timeoutMs,
        });
      const read: StreamRead = {
        $typeName: "wow.v1.StreamRead",
        path: pathOf(method),
        request: encode(method.input, request as never),
      };
      const answer = await stream.send({ read, trace: activeTrace(), timeoutMs, token: userToken });
      return fromBinary(method.output, answer.read);
    }

    function reads(service: DescService): object {
      const methods = service.methods.map((method) => [
        method.localName,
        (request: object, { timeoutMs }: { timeoutMs?: number } = {}): unknown =>
          method.methodKind === "unary"
            ? whileOpen(timeoutMs ?? defaultTimeoutMs, (leftMs) => readOnce(method, request, leftMs))
            : callStreaming(watchChannel, method, request, {
                metadata: metadataWith(userToken ?? ownToken()),
                timeoutMs: timeoutMs ?? Number.POSITIVE_INFINITY,
              }),
      ]);
      return Object.fromEntries(methods);
    }

    function close(): void {
      closed = true;
      stream.close();
      watchChannel.close();
    }
    const wait: Client["wait"] = (flowId, stage, options) =>
      waitFor(client, flowId, stage, { ...options, timeoutMs: options?.timeoutMs ?? defaultTimeoutMs });
    const client = { send, reads, wait, close, as: clientFor } as Client;
    return client;
  }
  return clientFor(undefined);
}
