import { pingPostgres } from "./servers/postgres.js";

/** The host and port, which unlike the rest of the URL can be shown. */
function addressIn(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  // An @ after the host means that a piece of the password was taken for the host.
  if (
    !parsed?.protocol.startsWith("postgres") ||
    `${parsed.pathname}${parsed.search}${parsed.hash}`.includes("@")
  ) {
    throw new Error(
      "--postgres must be like postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any @, /, ? or # in a part percent-encoded",
    );
  }
  return parsed.searchParams.get("host") ?? parsed.host;
}

/** Fails unless the server that `--postgres` names lets its user in. The error holds no password. */
export async function checkNamedPostgres(url: string): Promise<void> {
  const address = addressIn(url);
  try {
    await pingPostgres(url);
  } catch (cause) {
    // A host with several addresses fails with a code and no message.
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Error(
      `cannot connect to PostgreSQL at ${address} (${message || code}): start it, correct --postgres, or leave that out to get a local server`,
      { cause },
    );
  }
}
