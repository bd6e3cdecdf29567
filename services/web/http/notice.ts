import type { FastifyReply, FastifyRequest } from "fastify";
import { signedCookie } from "./signed-cookie.js";

/** What an action has to say on the page that follows it. */
export interface Notice {
  readonly text: string;
  readonly failed?: boolean;
}

const name = "notice";
/** Encoded, this many of any character fit in a cookie. */
const maxLength = 300;

export function leaveNotice(reply: FastifyReply, { text, failed }: Notice): void {
  const characters = [...text];
  const short = characters.length > maxLength ? `${characters.slice(0, maxLength).join("")}…` : text;
  reply.setCookie(name, JSON.stringify({ text: short, failed }), { signed: true, maxAge: 60 });
}

/** A page that refreshes itself leaves the notice to the page that it is meant for. */
export function takeNotice(request: FastifyRequest, reply: FastifyReply): Notice | undefined {
  const text = signedCookie(request, name);
  if (!text?.startsWith("{") || request.headers["x-refresh"]) return undefined;
  reply.clearCookie(name);
  return JSON.parse(text);
}
