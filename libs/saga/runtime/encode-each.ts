import { create, toBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { type Batch, BatchSchema } from "#gen/wow/v1/batch_pb.js";

export type BatchList = Exclude<keyof Batch, `$${string}`>;

/**
 * The bytes of each message, as parts of one buffer. This takes a third of the time of encoding them
 * one by one, which allocates several buffers for each.
 */
export function encodeEach<List extends BatchList>(list: List, messages: Batch[List]): Uint8Array[] {
  if (messages.length === 0) return [];
  const batch = create(BatchSchema);
  batch[list] = messages;
  const reader = new BinaryReader(toBinary(BatchSchema, batch));
  return messages.map(() => {
    reader.tag();
    return reader.bytes();
  });
}
