import type { ServerDuplexStream } from "@grpc/grpc-js";
import {
  type StreamAnswer,
  type StreamCommand,
  type StreamRead,
  StreamResponseSchema,
} from "#gen/wow/v1/gateway_pb.js";
import type { Identity } from "../auth/identity.js";
import { SagameshError, UnavailableError } from "../domain/errors.js";
import type { Caller } from "../domain/reads.js";
import { batchedWrites } from "../runtime/batched.js";
import { commandsIn } from "./frame.js";
import type { Gateway, Peer } from "./gateway.js";
import { callerLeft, type ServedReads } from "./served-reads.js";
import { detailOf, statusOfError } from "./status.js";
import { encode, maxFrameBytes } from "./wire.js";

type Call = ServerDuplexStream<Buffer, Buffer>;

/** What a port does with the contents of its streams. */
interface Port {
  readonly gateway: Gateway;
  /** Only the public port has them. */
  readonly reads: ServedReads | undefined;
  readonly draining: AbortSignal;
}

/** A stream is renewed at about this age, so that load spreads to new replicas. */
const maxAgeMs = 30_000;
/** How long a client that was asked to renew may go on sending. */
const renewalGraceMs = 1000;
/** With this many answers owed or unread, the stream stops reading. */
const maxOpen = 8192;
const noBytes = new Uint8Array();

function weigh({ response, error, read }: StreamAnswer): number {
  const detail = error ?? response?.rejection;
  return (
    1024 + read.length + (response?.result?.value.length ?? 0) + (detail ? JSON.stringify(detail).length : 0)
  );
}

/** The server's end of one `Stream` call. */
class ServedStream {
  readonly #call: Call;
  readonly #port: Port;
  /** Reads that may wait long. Their own limits bound them, so they hold up no command. */
  readonly #reading = new Set<AbortController>();
  readonly #identity: Identity<Peer>;
  readonly #answer: (answer: StreamAnswer) => Promise<void>;
  #timer: NodeJS.Timeout;
  #open = 0;
  #renewing = false;
  #closing = false;

  constructor(call: Call, port: Port, identity: Identity<Peer>) {
    const { draining } = port;
    this.#call = call;
    this.#port = port;
    this.#identity = identity;
    this.#answer = batchedWrites((answers) => this.#write(answers), { limit: maxFrameBytes, weigh });
    this.#timer = setTimeout(
      this.#renew,
      Math.min(identity.expiresAt - Date.now(), maxAgeMs * (0.5 + Math.random())),
    );
    draining.addEventListener("abort", this.#renew);
    call.on("data", (frame: Buffer) => this.#take(frame)).on("end", this.#close);
    call.on("cancelled", () => {
      clearTimeout(this.#timer);
      draining.removeEventListener("abort", this.#renew);
      for (const controller of this.#reading) controller.abort(callerLeft);
    });
    if (draining.aborted) this.#renew();
  }

  #take(frame: Buffer): void {
    if (this.#closing) return;
    try {
      const commands = commandsIn(frame);
      this.#open += commands.length;
      if (this.#isFull()) this.#call.pause();
      for (const command of commands) void this.#serve(command);
    } catch (error) {
      this.#closing = true;
      this.#call.emit("error", statusOfError(error));
    }
  }

  #isFull(): boolean {
    return this.#open - this.#reading.size >= maxOpen;
  }

  async #serve(command: StreamCommand): Promise<void> {
    const { gateway } = this.#port;
    const { tag, request, read, token, timeoutMs } = command;
    const answer: StreamAnswer = {
      $typeName: "wow.v1.StreamAnswer",
      tag,
      response: undefined,
      read: noBytes,
    };
    try {
      const now = Date.now();
      if (now >= this.#identity.expiresAt)
        throw new UnavailableError("the stream's token has expired: open a new stream");
      const found = token ? gateway.authenticate(token) : this.#identity;
      const identity = found instanceof Promise ? await found : found;
      const deadline = now + (timeoutMs || Number.POSITIVE_INFINITY);
      if (read) answer.read = await this.#read(read, command, identity as Identity<Caller>);
      else answer.response = await gateway.send(identity.who, request, command, deadline);
    } catch (error) {
      answer.error = detailOf(error);
    }
    void this.#answer(answer);
  }

  async #read(
    { path, request }: StreamRead,
    trace: StreamCommand,
    identity: Identity<Caller>,
  ): Promise<Buffer> {
    const { reads } = this.#port;
    if (!reads) throw new SagameshError("UNIMPLEMENTED", "the internal port serves no reads");
    if (this.#call.cancelled) throw callerLeft;
    const controller = new AbortController();
    this.#reading.add(controller);
    if (!this.#isFull()) this.#call.resume();
    try {
      return await reads.unary({ path, request, identity, trace, controller, timeoutMs: trace.timeoutMs });
    } finally {
      this.#reading.delete(controller);
    }
  }

  async #write(answers: StreamAnswer[]): Promise<void> {
    const call = this.#call;
    if (call.cancelled || call.writableEnded) return;
    await new Promise((written) => call.write(encode(StreamResponseSchema, { answers }), written));
    this.#open -= answers.length;
    if (!this.#isFull()) call.resume();
    if (this.#closing) this.#close();
  }

  readonly #renew = (): void => {
    if (this.#renewing || this.#closing) return;
    this.#renewing = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#close, renewalGraceMs);
    this.#call.write(encode(StreamResponseSchema, { renew: true }));
  };

  readonly #close = (): void => {
    this.#closing = true;
    clearTimeout(this.#timer);
    if (this.#open === 0 && !this.#call.writableEnded) this.#call.end();
  };
}

/** Serves batches of commands until the client leaves, its token expires, the stream is old, or the port drains. */
export async function serveStream(call: Call, port: Port): Promise<void> {
  try {
    const identity = await port.gateway.identify(call.metadata);
    if (!call.cancelled) new ServedStream(call, port, identity);
  } catch (error) {
    call.emit("error", statusOfError(error));
  }
}
