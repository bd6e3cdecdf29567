import { type DescMessage, fromBinary, type Message, type MessageShape } from "@bufbuild/protobuf";
import { pathToString } from "@bufbuild/protobuf/reflect";
import { createValidator } from "@bufbuild/protovalidate";
import { messageOf, SagameshError } from "../domain/errors.js";

/** The most bytes in a command's body and in a decision. Either then fits in a Kafka record. */
export const maxMessageBytes = 256 * 1024;

/** The most messages within one another. Decoding, validating and encoding all recurse. */
const recursionLimit = 32;

const validator = createValidator({ maxViolations: 20 });

export function checkSize(what: string, bytes: { readonly length: number }): void {
  if (bytes.length <= maxMessageBytes) return;
  throw new SagameshError(
    "INVALID_ARGUMENT",
    `${what} has ${bytes.length} bytes, and the limit is ${maxMessageBytes}`,
  );
}

/** Throws INVALID_ARGUMENT, with a violation for each rule of the schema that the message breaks. */
export function validate(schema: DescMessage, message: Message): void {
  const result = validator.validate(schema, message);
  if (result.kind === "valid") return;
  const violations = (result.violations ?? []).map(({ field, message }) => ({
    field: pathToString(field),
    message,
  }));
  const reasons =
    violations.map(({ field, message }) => `${field}: ${message}`).join("; ") || result.error.message;
  throw new SagameshError("INVALID_ARGUMENT", `${schema.name} is invalid: ${reasons}`, { violations });
}

/** Decodes bytes from outside, or throws INVALID_ARGUMENT. */
export function decode<Schema extends DescMessage>(schema: Schema, bytes: Uint8Array): MessageShape<Schema> {
  try {
    return fromBinary(schema, bytes, { readUnknownFields: false, recursionLimit });
  } catch (cause) {
    throw new SagameshError(
      "INVALID_ARGUMENT",
      `the bytes are not a ${schema.typeName}: ${messageOf(cause)}`,
    );
  }
}
