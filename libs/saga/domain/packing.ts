import { type DescMessage, fromBinary, type Message, toBinary } from "@bufbuild/protobuf";
import type { Any } from "@bufbuild/protobuf/wkt";

export function isPacked(message: Message): message is Any {
  return message.$typeName === "google.protobuf.Any";
}

/** One string for each type, since every stored event holds its own. */
const typeUrls = new WeakMap<DescMessage, string>();

function typeUrlOf(schema: DescMessage): string {
  if (!typeUrls.has(schema)) typeUrls.set(schema, `type.googleapis.com/${schema.typeName}`);
  return typeUrls.get(schema) as string;
}

/** A message that is packed already stays as it is. */
export function pack(schema: DescMessage, message: Message): Any {
  if (isPacked(message)) return message;
  return {
    $typeName: "google.protobuf.Any",
    typeUrl: typeUrlOf(schema),
    value: toBinary(schema, message),
  };
}

export function typeNameOf(packed: Any): string {
  return packed.typeUrl.slice(packed.typeUrl.lastIndexOf("/") + 1);
}

export function unpack(schema: DescMessage | undefined, packed: Any | undefined): Message | undefined {
  return schema && packed && fromBinary(schema, packed.value);
}
