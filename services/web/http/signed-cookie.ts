import type { FastifyRequest } from "fastify";

/** A cookie's value, unless it is missing or this server did not sign it. */
export function signedCookie(request: FastifyRequest, cookie: string): string | undefined {
  return request.unsignCookie(request.cookies[cookie] ?? "").value ?? undefined;
}
