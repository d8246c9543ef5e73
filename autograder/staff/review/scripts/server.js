// What the page asks of server.py.

/** @import { Decision, Preview, Query, State } from "./types.js" */

/**
 * Resolves to the server's JSON. Rejects with a message that can be shown.
 * @param {string} name
 * @param {Query} query
 * @param {Decision} [decision]
 */
async function ask(name, query, decision) {
  const options = decision && { method: "POST", body: JSON.stringify(decision) };
  const response = await fetch(`${name}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error("The program has stopped. All that you saved is kept. Start it again to go on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(since: number, decision?: Decision) => Promise<State | {preview: Preview}>} */
export const fetchState = (since, decision) => ask("state", { since: `${since}` }, decision);

/** @type {(name: string, query: Query) => Promise<{version: number, html: string}>} */
export const fetchView = (name, query) => ask(name, { ...query, anonymous: sessionStorage.anonymous ?? "" });
