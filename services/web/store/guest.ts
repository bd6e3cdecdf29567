import { randomBytes } from "node:crypto";
import type { FastifyReply, FastifyRequest } from "fastify";
import { BasketService, type GetBasketResponse } from "#gen/eshop/basket/v1/basket_pb.js";
import type { User } from "../../../shop/shop.js";
import { signedCookie } from "../http/signed-cookie.js";
import type { Users } from "../users.js";

/** A buyer in a tenant, with a token that lets them touch only their own things. */
export interface Buyer {
  readonly tenant: string;
  readonly id: string;
  readonly user: User;
}

export interface Guest extends Buyer {
  /** Read once for a request. */
  basket(): Promise<GetBasketResponse>;
}

const cookie = "guest";
const yearSeconds = 365 * 24 * 3600;

/** The guest that the request's signed cookie names, or else a new one. */
export async function guestOf(
  request: FastifyRequest,
  reply: FastifyReply,
  users: Users,
  tenant: string,
): Promise<Guest> {
  let id = signedCookie(request, cookie);
  if (!id?.startsWith("guest-")) {
    id = `guest-${randomBytes(12).toString("hex")}`;
    reply.setCookie(cookie, id, { signed: true, maxAge: yearSeconds });
  }
  const user = await users.buyer(tenant, id);
  let read: Promise<GetBasketResponse> | undefined;
  return { tenant, id, user, basket: () => (read ??= user.basket.reads(BasketService).getBasket({})) };
}
