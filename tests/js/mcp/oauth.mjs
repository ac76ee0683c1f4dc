// Signs in with the official client. It prints the address for the person's browser, and then what it found.

import { once } from "node:events";
import { createServer } from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, name] = process.argv.slice(2);
const listener = createServer((_, response) => response.end("Done.")).listen(0, "127.0.0.1");
await once(listener, "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;

const [saved, refreshTokens] = [{}, new Set()];
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => refreshTokens.add((saved.tokens = tokens).refresh_token),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => (saved.verifier = verifier),
  redirectToAuthorization: (address) => console.log(String(address)),
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "test", version: "1" });

const [first, callback] = [transport(), once(listener, "request")];
await newClient()
  .connect(first)
  .catch((error) => error instanceof UnauthorizedError || Promise.reject(error));
const [request] = await callback;
await first.finishAuth(new URL(request.url, redirectUrl).searchParams.get("code"));

const [client, found] = [newClient(), []];
await client.connect(transport());
for (const _ of [1, 2]) {
  const result = await client.callTool({ name: "remember_search_memory", arguments: { query: "May" } });
  found.push(result.structuredContent.memories.map((each) => each.content));
  saved.tokens = { ...saved.tokens, access_token: "expired" };
}
process.stdout.write(JSON.stringify({ found, refreshTokens: refreshTokens.size }), () => process.exit());
