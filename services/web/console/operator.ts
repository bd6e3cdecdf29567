import type { FastifyRequest } from "fastify";
import { jwtVerify } from "jose";
import type { Operated } from "sagamesh/operations";
import { z } from "zod";
import type { PerContext } from "../../../shop/contexts.js";
import { operatedBy, type User } from "../../../shop/shop.js";
import { Outage, Trouble } from "../failures.js";
import type { WebOptions } from "../options.js";
import type { Users } from "../users.js";

/** Who is signed in. Every call carries their own token, so the services record what they do under their name. */
export interface Operator {
  readonly name: string;
  readonly tenant: string;
  readonly expiresAt: Date;
  readonly user: User;
  readonly services: PerContext<Operated>;
}

export const tokenCookie = "operator";

const claims = z.object({
  sub: z.string(),
  tenant: z.string(),
  exp: z.number(),
  roles: z.array(z.string()).default([]),
});

/** Checks a token here too, so that the console opens, and stays shut, while services are down. */
export async function operatorWith(
  token: string,
  users: Users,
  { secret, audience }: WebOptions,
): Promise<Operator> {
  const { sub, tenant, exp, roles } = await jwtVerify(token, Buffer.from(secret), {
    audience,
    algorithms: ["HS256"],
  })
    .then(({ payload }) => claims.parse(payload))
    .catch(() => {
      throw new Trouble(401, "That is not a token of this shop, or it has expired.");
    });
  if (!roles.includes("operator") || !roles.includes("staff"))
    throw new Trouble(403, "That token is valid, but the console needs the roles operator and staff.");
  const user = users.holderOf(token);
  return { name: sub, tenant, expiresAt: new Date(exp * 1000), user, services: operatedBy(user) };
}

export function signedIn(
  request: FastifyRequest,
  users: Users,
  options: WebOptions,
): Promise<Operator | undefined> {
  return operatorWith(request.cookies[tokenCookie] ?? "", users, options).catch(() => undefined);
}

/** Asks every service, and names those that did not answer. */
export async function askEach<Answer>(
  { services }: Operator,
  ask: (service: Operated) => Promise<Answer>,
): Promise<{ answers: Answer[]; missing: string[] }> {
  const results = await Promise.allSettled(Object.values(services).map(ask));
  const answers = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const failures = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  for (const failure of failures) if (!(failure instanceof Outage)) throw failure;
  return { answers, missing: failures.map(({ context }) => context) };
}
