import { RejectedError, SagameshError, UnavailableError } from "sagamesh";
import type { Context } from "../../shop/contexts.js";

/** One of the services did not answer, or is overloaded. */
export class Outage extends UnavailableError {
  readonly context: Context;

  constructor(context: Context, cause: UnavailableError) {
    super(cause.message, { cause });
    this.context = context;
  }
}

/** A failure whose message is written for the visitor. */
export class Trouble extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** For `catch`: turns the failures with these codes into nothing. */
export function unless(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof SagameshError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? "" : "."}`;
}

export const notFound = new Trouble(404, "There is nothing here, or it is not yours to see.");

const statuses: Record<string, number> = { INVALID_ARGUMENT: 400, PERMISSION_DENIED: 403, NOT_FOUND: 404 };

/** What to tell of a failure. Only an operator hears more than a rejection or a bad argument. */
export function troubleOf(error: unknown, isOperator: boolean): Trouble {
  if (error instanceof Trouble) return error;
  if (error instanceof Outage) return new Trouble(503, `The ${error.context} service is not answering.`);
  if (error instanceof UnavailableError) return new Trouble(503, "A service is not answering.");
  if (error instanceof RejectedError && error.code !== "NOT_FOUND")
    return new Trouble(409, sentence(error.message));
  if (error instanceof SagameshError) {
    const status = statuses[error.code] ?? 500;
    if (isOperator || status === 400) return new Trouble(status, sentence(error.message));
    if (status !== 500) return notFound;
  }
  return new Trouble(500, "Something went wrong on our side. It has been logged.");
}
