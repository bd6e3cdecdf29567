import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { SendRequest, SendResponse } from "#gen/wow/v1/gateway_pb.js";
import { badInput, CliError, exitCodeOf, exitCodes } from "../cli-error.js";
import type { Connection } from "../connection.js";
import { findAggregate, lookUp } from "../lookup.js";
import { type Defaults, examples, type ServiceOptions, someText, withServices } from "../options.js";
import { type Services, usingServices } from "../services.js";
import { indented, table } from "../terminal/layout.js";
import { report } from "../terminal/output.js";

interface SendOptions extends ServiceOptions {
  readonly id?: string;
  readonly aggregate?: string;
  readonly requestId?: string;
  readonly reason?: string;
}

async function findCommand(
  services: Services,
  wanted: string,
  options: SendOptions,
): Promise<{ service: Connection; aggregate: string; type: string }> {
  const { shortName } = await import("../../domain/names.js");
  const only = options.aggregate === undefined ? undefined : findAggregate(services, options.aggregate);
  const commands = services.up.flatMap((service) =>
    service.manifest.aggregates
      .filter(({ name }) => !only || (only.service === service && only.aggregate === name))
      .flatMap(({ name: aggregate, commands, publicCommands }) =>
        commands.map((type) => {
          const names = [`${service.context}.${aggregate}.${shortName(type)}`, type] as const;
          return { service, aggregate, type, names, isPublic: publicCommands.includes(type) };
        }),
      ),
  );
  const found = lookUp(services, "command", wanted, commands);
  if (found.isPublic || options.reason) return found;
  throw badInput(`${found.names[0]} is internal: an operator can send it with --reason`);
}

async function deliver(
  service: Connection,
  request: SendRequest,
  reason: string | undefined,
): Promise<SendResponse> {
  try {
    if (!reason) return await service.send(request);
    return (await service.operations.sendCommand({ request, reason })).response as SendResponse;
  } catch (error) {
    const { code, message } = error as CliError;
    if (exitCodeOf(code) !== exitCodes.unavailable) throw error;
    throw new CliError(code, message, [
      `To learn the outcome, repeat it with --request-id ${request.requestId}`,
    ]);
  }
}

async function send(services: Services, wanted: string, json: string, options: SendOptions): Promise<void> {
  const { service, aggregate, type } = await findCommand(services, wanted, options);
  const messages = (await import("../../operations/messages.js")).messagesOf(service.manifest);
  const { id: aggregateId = "", requestId = randomUUID() } = options;
  const body = messages.encode(type, json);
  const request = {
    $typeName: "wow.v1.SendRequest",
    firstAttempt: false,
    requestId,
    aggregate,
    aggregateId,
    body,
    tenant: "",
  } as const;
  const { ref, version, flowId, traceId, ...answer } = await deliver(service, request, options.reason);

  const result = answer.result && messages.decode(answer.result);
  const rejection = answer.rejection && { ...answer.rejection, $typeName: undefined, violations: undefined };
  const target = `${aggregate} ${ref?.id}`;
  const heading = rejection
    ? `Rejected by ${target}, ${rejection.code}: ${rejection.message}`
    : `Accepted by ${target}, at version ${version}.`;
  const facts = Object.entries({
    result: JSON.stringify(result),
    request: requestId,
    flow: flowId,
    trace: traceId,
  });
  report(options, {
    lines: [heading, ...indented(table(facts.filter(([, value]) => value)))],
    json: {
      context: service.context,
      aggregate,
      id: ref?.id,
      version,
      result,
      rejection,
      requestId,
      flowId,
      traceId,
    },
    ok: !rejection,
  });
}

export function addSend(program: Command, defaults: Defaults): void {
  const command = program
    .command("send")
    .summary("send a command")
    .description("Sends a command to the service that decides it, and waits until the decision is on disk.")
    .argument("<command>", "its type, such as AddItem or eshop.basket.v1.AddItem")
    .argument("[body]", "its fields as JSON, or - to read them from standard input", "{}")
    .option(
      "--id <id>",
      "the aggregate; leave it out for a new one, or the one named after the caller",
      someText,
    )
    .option("--aggregate <type>", "the aggregate's type, if several decide the command")
    .option("--request-id <id>", "the same id is decided only once (default: a new one)", someText)
    .option(
      "--reason <text>",
      "send it as an operator, who may send internal commands, and record why",
      someText,
    );
  withServices(command, defaults)
    .addHelpText(
      "after",
      examples([
        `send ReceiveStock '{"quantity": 5}' --id trail-kettle`,
        `send CheckOut '{"paymentMethod": "approve"}' --subject ada --request-id first-order`,
        `send PayOrder --id "$ORDER" --reason 'paid by bank transfer'`,
      ]),
    )
    .action(async (wanted: string, body: string, options: SendOptions) => {
      const json = body === "-" ? await text(process.stdin) : body;
      await usingServices(options, (services) => send(services, wanted, json, options));
    });
}
