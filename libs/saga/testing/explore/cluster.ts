import { equals } from "@bufbuild/protobuf";
import { type Decision, DecisionSchema } from "#gen/wow/v1/log_pb.js";
import type { Config } from "../../config/schema.js";
import { messageOf, SagameshError, UnavailableError } from "../../domain/errors.js";
import { shortName } from "../../domain/names.js";
import type { Service } from "../../domain/service.js";
import type { Submission } from "../../runtime/commands/admission.js";
import { storedFrom } from "../../runtime/commands/executor.js";
import { outcomeOf } from "../../runtime/commands/request.js";
import { createNode, type Node } from "../../runtime/node.js";
import type { Ports } from "../../runtime/ports/index.js";
import { Process } from "./process.js";
import { replicaPorts } from "./replica-ports.js";
import type { Stage } from "./stage.js";
import { checkStandIns, withStandIns } from "./stand-ins.js";
import type { Scenario } from "./types.js";

/** Changes a replica's ports. The library's tests plant bugs through it. */
export type Tamper = (ports: Ports) => Ports;

interface Replica {
  readonly name: string;
  readonly service: Service;
  readonly config: Config;
  readonly remembered: Map<string, Uint8Array> | undefined;
  life?: { readonly node: Node; readonly process: Process };
}

const graceMs = 2000;

/** One schedule's replicas, each a real node. One that stops is started again, with nothing in its memory. */
export class Cluster {
  readonly #stage: Stage;
  readonly #scenario: Scenario;
  readonly #tamper: Tamper;
  readonly #replicas: Replica[] = [];
  readonly #projections = new Set<string>();
  #requests = 0;

  constructor(stage: Stage, scenario: Scenario, settings: Config, tamper: Tamper) {
    this.#stage = stage;
    this.#scenario = scenario;
    this.#tamper = tamper;
    for (const service of scenario.services) {
      const { context } = service;
      const names = stage.chance(`${context} has two replicas`)
        ? [`${context} 1`, `${context} 2`]
        : [context];
      const forgets = stage.chance(`the caches of ${context} keep next to nothing`, 0.3);
      const config = { ...settings, limits: { ...settings.limits, cachedAggregates: forgets ? 1 : 64 } };
      const remembered = forgets ? undefined : new Map();
      for (const name of names) this.#replicas.push({ name, service, config, remembered });
    }
    for (const replica of this.#replicas) this.#start(replica);
    checkStandIns(scenario, this.#projections);
  }

  get unready(): string[] {
    return this.#replicas.filter(({ life }) => !life?.node.ready).map(({ name }) => name);
  }

  /** Has a context's replicas take turns at work, as behind a load balancer. */
  async serve<Result>(
    context: string,
    work: (node: Node, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const own = this.#replicas.filter(({ service }) => service.context === context);
    if (own.length === 0)
      throw new SagameshError("INVALID_ARGUMENT", `${context} is not among the scenario's services`);
    const lives = own.flatMap(({ life }) => (life?.node.started ? life : []));
    const life = lives[this.#requests++ % lives.length];
    if (!life) throw new UnavailableError(`no replica of ${context} is up`);
    this.#stage.network.busyFor(50);
    return life.process.serve(() => work(life.node, life.process.signal));
  }

  /** Every answer is held against the log at the moment it is given. */
  readonly submit = async (context: string, submission: Submission): Promise<Decision> => {
    const answer = await this.serve(context, (node) => node.submit(submission));
    const row = this.#stage.databaseOf(context).decisions.byCommand.get(answer.commandId);
    const stored = row && storedFrom(row.record).decision;
    if (!stored || !equals(DecisionSchema, stored, answer)) {
      const told = (decision: Decision): string => `decision ${decision.sequence} (${outcomeOf(decision)})`;
      const what = `${shortName(answer.commandType)} for ${answer.ref?.id} was answered with ${told(answer)}`;
      this.#stage.violations.push(
        `${what}, but the log has ${stored ? told(stored) : "no decision"} for that request`,
      );
    }
    return answer;
  };

  #start(replica: Replica): void {
    const stage = this.#stage;
    const { name, service, config, remembered } = replica;
    const process = new Process(name, stage.timeline);
    const ports = replicaPorts(process, { context: service.context, stage, remembered, submit: this.submit });
    const inMemory = withStandIns(service, this.#scenario, process.clock(true), this.#projections);
    const node = createNode(inMemory, config, this.#tamper(ports));
    replica.life = { node, process };

    process.replace = (how, downMs) => {
      if (!process.dead) replica.life = undefined;
      const end = (): void => {
        if (process.dead) return;
        process.kill();
        stage.timeline.after(downMs, () => this.#start(replica));
      };
      if (how === "crash") end();
      else stage.timeline.after(0, () => void node.stop(graceMs).then(end));
    };
    node.start().catch((error) => stage.violations.push(`${name} did not start: ${messageOf(error)}`));
  }
}
