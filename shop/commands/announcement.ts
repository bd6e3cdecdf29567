import { contexts, type PerContext } from "../contexts.js";

export function describeUrls(urls: PerContext<string>): string[] {
  return contexts.map((context) => `  ${context.padEnd(10)} ${urls[context]}  (gRPC)`);
}

/** Where to go first. The console's link holds a token for an operator, which lasts a day. */
export async function nextSteps(web: string, secret: string): Promise<string[]> {
  const { signToken } = await import("sagamesh/client");
  const claims = { tenant: "default", subject: "operator", roles: ["operator", "staff"] };
  const token = await signToken(secret, { ...claims, lifetimeSeconds: 24 * 3600 });
  return [
    "",
    `Open the shop:     ${web}`,
    `Open the console:  ${web}/console/sign-in#${token}`,
    "",
    "`npx sagamesh --help` lists the commands that reach it from this folder. Ctrl-C stops it.",
  ];
}
