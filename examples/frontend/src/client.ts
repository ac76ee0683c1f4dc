import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { relayStylePagination } from "@apollo/client/utilities";
import { createClient } from "graphql-ws";

async function sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `onListening` is called when a subscription has begun, or begun again. What changed before that is never sent. */
export function connect(url: string, key: string, onListening: () => void): ApolloClient {
  const headers = { Authorization: `Bearer ${key}` };
  const http = new PersistedQueryLink({ sha256 }).concat(new HttpLink({ uri: url, headers }));
  const events = createClient({ url: url.replace(/^http/, "ws"), connectionParams: headers });
  // The protocol does not acknowledge a subscription, but a ping that is sent after it is answered after it.
  events.on("connected", (socket) => setTimeout(() => (socket as WebSocket).send(JSON.stringify({ type: "ping" }))));
  events.on("pong", (received) => received && onListening());
  const socket = new GraphQLWsLink(events);
  const memories = relayStylePagination(["where", "sort", "tenant", "deleted_filter"]);
  return new ApolloClient({
    link: ApolloLink.split((operation) => operation.operationType === "subscription", socket, http),
    cache: new InMemoryCache({ typePolicies: { Query: { fields: { memories } } } }),
  });
}
