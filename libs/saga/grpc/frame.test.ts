import { expect, test } from "vitest";
import { commandsIn } from "./frame.js";
import { maxFrameCommands } from "./wire.js";

const emptyCommand = "0a00";
const unknownField = "7800";
const frameOf = (hex: string) => Buffer.from(hex, "hex");

test("a frame's unknown fields are passed over, and count toward its limit", () => {
  const full = unknownField.repeat(maxFrameCommands - 1) + emptyCommand;
  expect(commandsIn(frameOf(full))).toHaveLength(1);
  expect(() => commandsIn(frameOf(unknownField + full))).toThrow("a frame holds more than 1024 commands");
});
