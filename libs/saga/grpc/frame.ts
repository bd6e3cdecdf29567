import { BinaryReader } from "@bufbuild/protobuf/wire";
import { type StreamCommand, StreamRequestSchema } from "#gen/wow/v1/gateway_pb.js";
import { messageOf, SagameshError } from "../domain/errors.js";
import { decode } from "../runtime/validation.js";
import { maxFrameCommands } from "./wire.js";

function notAFrame(reason: string): SagameshError {
  return new SagameshError("INVALID_ARGUMENT", `the bytes are not a frame: ${reason}`);
}

/** Counts without decoding, since an empty command takes two bytes on the wire and hundreds in memory. */
function countIn(frame: Buffer): { fields: number; commands: number } {
  const reader = new BinaryReader(frame);
  const count = { fields: 0, commands: 0 };
  try {
    while (reader.pos < reader.len && ++count.fields <= maxFrameCommands) {
      const [field, wireType] = reader.tag();
      reader.skip(wireType, field);
      if (field === StreamRequestSchema.field.commands.number) count.commands++;
    }
    return count;
  } catch (cause) {
    throw notAFrame(messageOf(cause));
  }
}

/** All the commands of a stream's frame. Throws INVALID_ARGUMENT if it has too many, or one that cannot be read. */
export function commandsIn(frame: Buffer): StreamCommand[] {
  const count = countIn(frame);
  if (count.fields > maxFrameCommands)
    throw new SagameshError("INVALID_ARGUMENT", `a frame holds more than ${maxFrameCommands} commands`);
  const { commands } = decode(StreamRequestSchema, frame);
  // The decoder lets a field run past its message's end, and so swallow the next command.
  if (commands.length !== count.commands) throw notAFrame("a command is cut short");
  return commands;
}
