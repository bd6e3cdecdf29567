import type { Command } from "commander";
import { wholeNumber } from "sagamesh/cli";

export const defaultPort = 50_051;

export function withPort(command: Command): Command {
  return command.option(
    "--port <number>",
    "basket's port; ordering, inventory and the storefront follow ten apart; 0 takes free ones",
    wholeNumber(0, 65_500),
    defaultPort,
  );
}
