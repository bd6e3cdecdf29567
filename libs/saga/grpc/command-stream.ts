import { fromBinary } from "@bufbuild/protobuf";
import type { Client, ClientDuplexStream, StatusObject } from "@grpc/grpc-js";
import {
  CommandGateway,
  type SendRequest,
  type StreamAnswer,
  type StreamCommand,
  type StreamRead,
  StreamRequestSchema,
  StreamResponseSchema,
} from "#gen/wow/v1/gateway_pb.js";
import { SagameshError, UnavailableError } from "../domain/errors.js";
import { batchedWrites } from "../runtime/batched.js";
import type { Trace } from "../runtime/tracing.js";
import { checkSize } from "../runtime/validation.js";
import { metadataWith } from "./channel.js";
import { errorOfDetail, errorOfStatus } from "./status.js";
import { definitionOf, encode, maxFrameBytes, maxFrameCommands } from "./wire.js";

/** One attempt at a command or a read. */
export interface Outgoing {
  readonly request?: SendRequest;
  readonly read?: StreamRead;
  readonly trace: Trace;
  readonly timeoutMs: number;
  /** Stands in for the stream's token. */
  readonly token?: string;
}

interface Unanswered {
  readonly timer: NodeJS.Timeout;
  resolve(answer: StreamAnswer): void;
  reject(error: unknown): void;
}

/** More than any ids and token that a service accepts. */
const maxTextLength = 32 * 1024;

function textLength({ request, token = "" }: { request?: SendRequest; token?: string }): number {
  return token.length + (request ? request.requestId.length + request.aggregateId.length : 0);
}

function bodyOf({ request, read }: Pick<Outgoing, "request" | "read">): { readonly length: number } {
  return read?.request ?? request?.body?.value ?? [];
}

function weigh(command: StreamCommand): number {
  return maxFrameBytes / maxFrameCommands + textLength(command) + bodyOf(command).length;
}

/** The client's end of one `Stream` call. */
class OpenStream {
  /** It takes no more commands, and ends when the last is answered. */
  retired = false;
  readonly #call: ClientDuplexStream<Buffer, Buffer>;
  readonly #unanswered = new Map<number, Unanswered>();
  readonly #write: (command: StreamCommand) => Promise<void>;
  #lastTag = 0;

  constructor(channel: Client, token: string, onEnd: () => void) {
    const { path, requestSerialize, responseDeserialize } = definitionOf(CommandGateway.method.stream);
    const call = channel.makeBidiStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      metadataWith(token),
    );
    let failure: StatusObject | undefined;
    const end = (): void => {
      this.retired = true;
      const error = failure
        ? errorOfStatus(failure)
        : new UnavailableError("the stream ended before the answer");
      for (const tag of this.#unanswered.keys()) this.#settle(tag)?.reject(error);
      onEnd();
    };
    call.on("data", (frame: Buffer) => this.#read(frame)).on("end", end);
    call.on("error", (error: Error) => {
      failure ??= error as Error & StatusObject;
      end();
    });
    this.#call = call;
    const writeAll = async (commands: StreamCommand[]): Promise<void> => {
      if (call.writable) call.write(encode(StreamRequestSchema, { commands }));
    };
    this.#write = batchedWrites(writeAll, { limit: maxFrameBytes, weigh });
  }

  send({ request, read, trace, timeoutMs, token = "" }: Outgoing): Promise<StreamAnswer> {
    const tag = ++this.#lastTag;
    const { traceparent, tracestate } = trace;
    return new Promise((resolve, reject) => {
      this.#unanswered.set(tag, {
        resolve,
        reject,
        timer: setTimeout(() => this.#expire(tag, timeoutMs), timeoutMs),
      });
      this.#write({
        $typeName: "wow.v1.StreamCommand",
        tag,
        request,
        read,
        timeoutMs,
        token,
        traceparent,
        tracestate,
      }).catch((error: unknown) => this.#settle(tag)?.reject(error));
    });
  }

  cancel(): void {
    this.#call.cancel();
  }

  #read(frame: Buffer): void {
    const { answers, renew } = fromBinary(StreamResponseSchema, frame);
    this.retired ||= renew;
    for (const answer of answers) {
      const unanswered = this.#settle(answer.tag);
      if (answer.error) unanswered?.reject(errorOfDetail(answer.error));
      else unanswered?.resolve(answer);
    }
    if (this.retired && this.#unanswered.size === 0) this.#call.end();
  }

  /** The replica may be frozen, so later commands try a new stream. */
  #expire(tag: number, timeoutMs: number): void {
    const message = `no answer came within ${timeoutMs} ms`;
    this.#settle(tag)?.reject(new UnavailableError(message, { code: "DEADLINE_EXCEEDED" }));
    this.retired = true;
    if (this.#unanswered.size === 0) this.cancel();
  }

  #settle(tag: number): Unanswered | undefined {
    const unanswered = this.#unanswered.get(tag);
    this.#unanswered.delete(tag);
    clearTimeout(unanswered?.timer);
    return unanswered;
  }
}

/** Sends commands and reads in batches on a long-lived stream, and opens a new one whenever that has ended. */
export class CommandStream {
  readonly #channel: Client;
  readonly #token: () => string;
  readonly #streams = new Set<OpenStream>();
  #current: OpenStream | undefined;

  constructor(channel: Client, token: () => string) {
    this.#channel = channel;
    this.#token = token;
  }

  async send(outgoing: Outgoing): Promise<StreamAnswer> {
    // A frame that is too large would end the stream for all its commands.
    checkSize(outgoing.read ? "the request" : "the command", bodyOf(outgoing));
    if (textLength(outgoing) > maxTextLength) {
      const message = `the command's ids and token have more than ${maxTextLength} characters`;
      throw new SagameshError("INVALID_ARGUMENT", message);
    }
    if (!this.#current || this.#current.retired) {
      const stream: OpenStream = new OpenStream(this.#channel, this.#token(), () =>
        this.#streams.delete(stream),
      );
      this.#streams.add(stream);
      this.#current = stream;
    }
    return this.#current.send(outgoing);
  }

  close(): void {
    for (const stream of this.#streams) stream.cancel();
    this.#channel.close();
  }
}
