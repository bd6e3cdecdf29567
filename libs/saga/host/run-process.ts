import { setFlagsFromString } from "node:v8";
import type { Logger } from "../runtime/ports/logger.js";
import { failureFields } from "../runtime/tracing.js";
import { jsonLogger } from "../telemetry/logger.js";

/** A program that can be stopped while `start` still waits. */
interface Program {
  readonly logger: Logger;
  start(): Promise<unknown>;
  stop(): Promise<void>;
}

/** Runs a program as this process until SIGTERM or SIGINT. A failure to start ends the process with status 1. */
export async function runProcess(name: string, prepare: () => Promise<Program>): Promise<void> {
  // Commands wait for the disk in large batches. V8 takes that for a long life, and would allocate them
  // in the old generation from then on, which doubles the cost of collecting garbage.
  setFlagsFromString("--no-allocation-site-pretenuring");
  try {
    const { logger, start, stop } = await prepare();
    let stopping = false;
    const exit = async (signal: string): Promise<void> => {
      // Under npm, Ctrl-C arrives twice: from the terminal, and passed on.
      if (stopping) return;
      stopping = true;
      logger.info({ signal }, "stopping");
      await stop();
      process.exit(0);
    };
    process.on("SIGTERM", exit).on("SIGINT", exit);
    await start();
  } catch (error) {
    jsonLogger(name, { level: "info" }).error(failureFields(error, undefined), "cannot start");
    process.exit(1);
  }
}
