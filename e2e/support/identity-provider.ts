import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { client_id: "spillway", client_secret: "a secret of the test's" };
const LOGIN_PAGE = `<!doctype html><title>Provider</title>
  <form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

/**
 * A real OpenID provider that insists on PKCE. It is on `localhost`, which to a browser is another
 * site than the console's 127.0.0.1. Put claims in `accounts` by subject; an account with
 * `onlyInUserinfo` gets a bare ID token.
 */
export async function startIdentityProvider(consoleUrl) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://localhost:${server.address().port}`;
  const accounts = {};
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${consoleUrl}/api/auth/callback/oidc`] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a key of the test's"] },
    claims: {
      email: ["email", "email_verified"],
      profile: ["name", "hasgroups"],
      groups: ["groups"],
    },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its own pages load a font from the internet.
    features: { devInteractions: { enabled: false } },
    renderError: (context, { error }) => void (context.body = error),
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: (use) =>
        use === "id_token" && accounts[sub].onlyInUserinfo ? { sub } : { ...accounts[sub], sub },
    }),
  });

  async function interact(request, response) {
    if (request.method === "GET") {
      response.setHeader("Content-Type", "text/html").end(LOGIN_PAGE);
      return;
    }
    const accountId = new URLSearchParams(await text(request)).get("account");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile groups");
    const result = accounts[accountId]
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  }

  const serve = provider.callback();
  server.on("request", (request, response) =>
    (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
  );

  return {
    accounts,
    env: {
      SPILLWAY_OIDC_ISSUER: issuer,
      SPILLWAY_OIDC_CLIENT_ID: CLIENT.client_id,
      SPILLWAY_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
