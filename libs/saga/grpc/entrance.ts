import {
  ServerInterceptingCall,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
  type ServerListener,
} from "@grpc/grpc-js";
import type { Authenticate } from "../auth/identity.js";
import { overloaded } from "../domain/errors.js";
import { statusOfError } from "./status.js";
import { bearerToken } from "./wire.js";

const maxAnonymousCalls = 256;
const maxAnonymousMessages = 1000;

/**
 * Bounds what a stranger can make a port hold. A call's credential is checked before its body is read, and
 * health and reflection, which need none, get a few calls of a few messages.
 */
export function entrance(authenticate: Authenticate<unknown>): ServerInterceptor {
  let anonymousCalls = 0;

  function identified(call: ServerInterceptingCallInterface): ServerListener {
    return {
      async onReceiveMetadata(metadata, next): Promise<void> {
        try {
          await authenticate(bearerToken(metadata));
        } catch (error) {
          return call.sendStatus(statusOfError(error));
        }
        next(metadata);
      },
    };
  }

  function anonymous(call: ServerInterceptingCallInterface): ServerListener {
    const refuse = (what: string): void => call.sendStatus(statusOfError(overloaded(what)));
    let counted = false;
    let messages = 0;
    return {
      onReceiveMetadata(metadata, next): void {
        counted = anonymousCalls < maxAnonymousCalls;
        if (counted) {
          anonymousCalls++;
          next(metadata);
        } else refuse(`${maxAnonymousCalls} calls of health and reflection are open`);
      },
      onReceiveMessage(message, next): void {
        if (++messages <= maxAnonymousMessages) next(message);
        else refuse(`this call has sent ${maxAnonymousMessages} messages`);
      },
      onCancel(): void {
        if (counted) anonymousCalls--;
      },
    };
  }

  return ({ path }, call) => {
    const listener = /^\/grpc\.(health|reflection)\./.test(path) ? anonymous(call) : identified(call);
    return new ServerInterceptingCall(call, { start: (next) => next(listener) });
  };
}
