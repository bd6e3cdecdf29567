import { setTimeout as sleep } from "node:timers/promises";
import { type Branch, rootsOf } from "sagamesh/cli";
import { contexts } from "../contexts.js";

type Attributes = { key: string; value: { stringValue?: string } }[];

/** The parts of OTLP's JSON that are read here. */
interface TraceAnswer {
  result: {
    resourceSpans: { resource: { attributes: Attributes }; scopeSpans: { spans: OtlpSpan[] }[] }[];
  };
}

interface OtlpSpan {
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind?: number;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  attributes?: Attributes;
}

export interface Span extends Branch {
  readonly service: string;
  readonly name: string;
  readonly kind: string;
  /** The RPC or messaging system, if the span is part of a remote hop. */
  readonly system: string | undefined;
}

const kinds = ["unspecified", "internal", "server", "client", "producer", "consumer"];
const patienceMs = 30_000;

function text(attributes: Attributes | undefined, name: string): string | undefined {
  return attributes?.find(({ key }) => key === name)?.value.stringValue;
}

function spanOf(service: string, span: OtlpSpan): Span {
  const { spanId: id, parentSpanId: parent = "", name, startTimeUnixNano: start, attributes } = span;
  const kind = `${kinds[span.kind ?? 0]}`;
  const system = text(attributes, "rpc.system.name") ?? text(attributes, "messaging.system.name");
  const ms = (Number(BigInt(span.endTimeUnixNano) - BigInt(start)) / 1e6).toFixed(1);
  const label = `${service}: ${name} (${system ? `${system} ${kind}, ` : ""}${ms} ms)`;
  return { id, parent, time: Number(start), label, service, name, kind, system };
}

async function fetchTrace(queryUrl: string, traceId: string): Promise<Span[]> {
  const response = await fetch(`${queryUrl.replace(/\/$/, "")}/api/v3/traces/${traceId}`, {
    signal: AbortSignal.timeout(5000),
  });
  if (response.status === 404) return [];
  if (!response.ok) throw new Error(`Jaeger at ${queryUrl} answered ${response.status}`);
  const { result } = (await response.json()) as TraceAnswer;
  return result.resourceSpans.flatMap(({ resource, scopeSpans }) => {
    const service = text(resource.attributes, "service.name") ?? "";
    return scopeSpans.flatMap(({ spans }) => spans.map((span) => spanOf(service, span)));
  });
}

function flawOf(spans: readonly Span[], decisions: number): string | undefined {
  const decided = spans.filter(({ name }) => name.startsWith("decide ")).length;
  if (decided < decisions) return `it has ${decided} of ${decisions} decisions`;
  if (rootsOf(spans).length !== 1) return `it has ${rootsOf(spans).length} roots`;
  const missing = contexts.filter((context) => !spans.some(({ service }) => service.includes(context)));
  return missing.length > 0 ? `it lacks ${missing.join(" and ")}` : undefined;
}

/** Waits until Jaeger has a checkout's trace as one tree over all three services, with so many decisions in it. */
export async function awaitTrace(queryUrl: string, traceId: string, decisions: number): Promise<Span[]> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const spans = await fetchTrace(queryUrl, traceId);
    const flaw = flawOf(spans, decisions);
    if (!flaw) return spans;
    if (performance.now() > deadline) throw new Error(`trace ${traceId} is not whole in Jaeger: ${flaw}`);
    await sleep(200);
  }
}
