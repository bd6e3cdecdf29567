import type { Command } from "commander";
import type { Manifest } from "../../operations/operated.js";
import { narrowed } from "../lookup.js";
import { type Defaults, examples, type ServiceOptions, withServices } from "../options.js";
import { reportAll, type Services, usingServices } from "../services.js";

function manifestsOf({ up }: Services): Promise<Manifest[]> {
  return Promise.all(up.map(({ operations }) => operations.getManifest({})));
}

async function showManifests(services: Services, options: ServiceOptions): Promise<void> {
  const { toJson } = await import("@bufbuild/protobuf");
  const { GetManifestResponseSchema } = await import("#gen/wow/v1/operations_pb.js");
  const { describeManifest } = await import("../describe-manifest.js");
  const whole = await manifestsOf(services);
  const manifests = whole.map((manifest) => {
    const { descriptors: _, ...json } = toJson(GetManifestResponseSchema, manifest, {
      alwaysEmitImplicit: true,
    }) as Record<string, unknown>;
    return json;
  });
  reportAll(options, services, {
    lines: whole.flatMap(describeManifest),
    json: { manifests },
  });
}

async function showDiagram(services: Services, options: ServiceOptions): Promise<void> {
  const { diagramOf } = await import("../diagram.js");
  const { unhandledRejections } = await import("../../operations/links.js");
  const manifests = await manifestsOf(services);
  const lines = diagramOf(manifests);
  const json = { mermaid: lines.join("\n"), unhandledRejections: unhandledRejections(manifests) };
  reportAll(options, services, { lines, json });
}

export function addManifest(program: Command, defaults: Defaults): void {
  withServices(program.command("manifest"), defaults)
    .description("print what each service decides, and what its subscriptions derive, call and schedule")
    .argument("[context]", "only this context's")
    .addHelpText("after", examples(["manifest", "manifest ordering --json"]))
    .action((context: string | undefined, options: ServiceOptions) =>
      usingServices(options, (services) => showManifests(narrowed(services, context), options)),
    );

  withServices(program.command("diagram"), defaults)
    .description("draw the services as a Mermaid diagram, and list rejections that have no handler")
    .addHelpText("after", examples(["diagram > services.mmd", "diagram --json | jq .unhandledRejections"]))
    .action((options: ServiceOptions) =>
      usingServices(options, (services) => showDiagram(services, options)),
    );
}
