import { type Command, InvalidArgumentError, Option } from "commander";
import { defaultDataFolder, notedAddresses } from "../config/data-folder.js";

/** What a program assumes of its services unless it is told otherwise. */
export interface Defaults {
  /** The addresses of their public ports. */
  readonly services: readonly string[];
  /** The roles of a token that the program signs for itself. Without them there is no `--role` or `--subject`. */
  readonly roles?: readonly string[];
}

/** What `withServices` adds. */
export interface ServiceOptions {
  readonly service: readonly string[];
  readonly token?: string;
  readonly tenant?: string;
  readonly subject?: string;
  readonly role?: readonly string[];
  readonly data: string;
  readonly caFile?: string;
  readonly json?: boolean;
}

export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

/** Refuses an empty value, which is most often a shell variable that was not set. */
export function someText(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return value;
}

export function instant(value: string): number {
  const time = Date.parse(value);
  if (/^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(value) && time >= 0) return time;
  throw new InvalidArgumentError("It must be a time with its zone, such as 2027-01-04T06:00:00Z.");
}

/** The text that ends a command's help: a few notes, and lines to type after the program's name. */
export function examples(lines: readonly string[], notes?: string): string {
  const typed = lines.map((line) => `  $ sagamesh ${line}`);
  return ["", ...(notes ? [notes, ""] : []), "Examples:", ...typed].join("\n");
}

/** An option that may be repeated or hold commas. The first use replaces the default. */
function listOption(flags: string, description: string, fallback: readonly string[]): Option {
  return new Option(flags, description)
    .default(fallback, fallback.join(","))
    .argParser((value: string, before: readonly string[]) => [
      ...(before === fallback ? [] : before),
      ...value.split(",").map((part) => someText(part).trim()),
    ]);
}

export function withData(command: Command): Command {
  return command.option(
    "--data <folder>",
    "the folder of the local data and development secret",
    defaultDataFolder,
  );
}

/** Services that run on the data folder are meant, unless the user has named others. */
function useNotedAddresses(command: Command): void {
  if (command.getOptionValueSource("service") !== "default") return;
  const noted = notedAddresses(command.getOptionValue("data"));
  if (noted) command.setOptionValueWithSource("service", noted, "default");
}

/** Adds the options that say where the services are and who calls them. */
export function withServices(command: Command, { services, roles }: Defaults): Command {
  command
    .optionsGroup("Connection:")
    .addOption(
      listOption("--service <address>", "a service's public port; repeat it for each", services).env(
        "SAGAMESH_SERVICES",
      ),
    )
    .option("--ca-file <file>", "the certificate authority of https:// addresses")
    .addOption(
      new Option("--token <jwt>", "without one, a token is signed with the development secret").env(
        "SAGAMESH_TOKEN",
      ),
    )
    .option("--tenant <name>", "the tenant of the signed token", someText);
  if (roles)
    command
      .option("--subject <name>", "who the signed token stands for (default: your user name)", someText)
      .addOption(listOption("--role <name>", "a role of the signed token; repeat it for each", roles));
  return withData(command).optionsGroup("Options:").hook("preAction", useNotedAddresses);
}
