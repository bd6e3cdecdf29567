import { createReadStream } from "node:fs";
import { appendFile, mkdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import pWaitFor from "p-wait-for";
import { type Child, type Command, startChild } from "./child.js";

/** A local server process. Its methods take turns, and each does nothing when there is nothing to do. */
export interface Server {
  readonly name: string;
  /** The id of its latest process. This is a getter: extend a server with `Object.assign`, not by spreading. */
  readonly pid: number;
  /** Asks it to stop, and kills it when it has not within its time. */
  stop(): Promise<void>;
  /** Ends it and its children with SIGKILL, as a crash would. */
  kill(): Promise<void>;
  /** Starts it again, on the same ports and data, and waits until it is ready. */
  start(): Promise<void>;
}

/** Where a server keeps its data and its log, and where it listens. */
export interface ServerOptions {
  readonly folder: string;
  /** The port for its clients; a free one by default. */
  readonly port?: number;
}

/** How to run a program as a server. */
export interface LaunchOptions extends Command {
  readonly name: string;
  /** Asked again and again until it gives true. A rejection means "not yet". */
  readonly ready: () => Promise<boolean>;
  /** SIGTERM by default. */
  readonly stopSignal?: NodeJS.Signals;
  /** 90 seconds by default. */
  readonly startTimeoutMs?: number;
  /** 15 seconds by default. */
  readonly stopTimeoutMs?: number;
}

async function startReady(options: LaunchOptions): Promise<Child> {
  const { name, logFile, ready, startTimeoutMs = 90_000 } = options;
  await mkdir(dirname(logFile), { recursive: true });
  await appendFile(logFile, "");
  const { size: start } = await stat(logFile);
  const child = await startChild(options).catch((cause: Error) => {
    throw new Error(`${name} could not be run: ${cause.message}`, { cause });
  });
  let lastAnswer = "";
  const notYet = (error: unknown): false => {
    lastAnswer = ` (${error})`;
    return false;
  };
  const inTime = await Promise.race([
    pWaitFor(async () => !child.isRunning() || (await ready().catch(notYet)), { interval: 50 }).then(
      () => true,
    ),
    sleep(startTimeoutMs, false, { ref: false }),
  ]);
  if (inTime && child.isRunning()) return child;

  await child.kill();
  const problem = inTime
    ? `ended with ${await child.ended} before it was ready`
    : `was not ready after ${startTimeoutMs / 1000} s${lastAnswer}`;
  const tail = (await text(createReadStream(logFile, { start }))).trimEnd().split("\n").slice(-30);
  throw new Error([`${name} ${problem}. The end of ${logFile}:`, ...tail].join("\n"));
}

/**
 * Runs a program and resolves once it is ready; a failed start throws with the end of its log. The program
 * never outlives this process, and keeps this process alive until it is stopped.
 */
export async function launch(options: LaunchOptions): Promise<Server> {
  const { name, stopSignal = "SIGTERM", stopTimeoutMs = 15_000 } = options;
  const inTurn = pLimit(1);
  let child = await startReady(options);
  return {
    name,
    get pid(): number {
      return child.pid;
    },
    stop: (): Promise<void> =>
      inTurn(async () => {
        child.signal(stopSignal);
        // A test may have frozen it.
        child.signal("SIGCONT");
        await Promise.race([child.ended, sleep(stopTimeoutMs, undefined, { ref: false })]);
        await child.kill();
      }),
    kill: (): Promise<void> => inTurn(() => child.kill()),
    start: (): Promise<void> =>
      inTurn(async () => {
        if (!child.isRunning()) child = await startReady(options);
      }),
  };
}
