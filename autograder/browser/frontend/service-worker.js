// Keeps the site for use offline.

// site/folder.py fills these two slots.
const VERSION = "{{version}}";
const FILES = ["{{files}}"];

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { clients, registration } = worker;

const PREFIX = `workspace ${registration.scope} `;
const CACHE = PREFIX + VERSION;
const PAGE = new URL("index.html", location.href).href;
const MAILBOX = new URL("mailbox", location.href).href;
const PATIENCE_MS = 3000; // with a network that may never answer

const OWN = FILES.map((name) => new URL(name, location.href).href);

/** @param {string} url */
const isOfAnyVersion = (url) => url.startsWith(registration.scope)
  && /^\w+-[0-9a-f]{12}\//.test(url.slice(registration.scope.length));

async function keepEverything() {
  const cache = await caches.open(CACHE);
  await cache.add(new Request(PAGE, { cache: "no-cache" }));
  // A file's name changes with its content, so what an earlier version fetched is still right.
  await Promise.all(OWN.map(async (url) => {
    const kept = await caches.match(url);
    await (kept ? cache.put(url, kept) : cache.add(url));
  }));
  await worker.skipWaiting();
}

// The host no longer has an earlier version's files, so they stay while a tab of it is open.
async function dropUnusedVersions() {
  const { held = [] } = await navigator.locks?.query() ?? {};
  const used = [CACHE, ...held.map(({ name = "" }) => name.replace("workspace version ", PREFIX))];
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && !used.includes(name)) await caches.delete(name);
  }
}

/**
 * @param {string} url
 * @param {MultiCacheQueryOptions} [options]
 */
async function keptCopy(url, options) {
  const kept = await caches.match(url, options);
  // Some hosts redirect every .html, and a browser refuses a kept page that was redirected.
  return kept?.redirected ? new Response(kept.body, kept) : kept;
}

/**
 * The network comes first, so that a reload brings a corrected site at once.
 * @param {Request} request
 */
async function newestPage(request) {
  const fetched = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  const kept = await keptCopy(PAGE, { cacheName: CACHE });
  if (!kept) return fetched;
  /** @type {Promise<void>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const fresh = await Promise.race([fetched.catch(() => null), late]);
  return fresh && fresh.status < 500 && fresh.status !== 404 ? fresh : kept; // 404: it is being replaced
}

/**
 * Where a browser cannot suspend Python, a demo waits for the viewer's events here: see worker.js.
 * @type {Map<string | null, {events: string[], wake(): void}>}
 */
const mailboxes = new Map();

/** @param {string} url */
function mailboxAt(url) {
  const name = new URL(url).searchParams.get("name");
  const mailbox = mailboxes.get(name) ?? { events: [], wake() {} };
  mailboxes.set(name, mailbox);
  return mailbox;
}

/** @param {string} url */
async function nextEvent(url) {
  const mailbox = mailboxAt(url);
  if (!mailbox.events.length) {
    await new Promise((resolve) => {
      mailbox.wake = () => resolve(null);
      setTimeout(resolve, Number(new URL(url).searchParams.get("seconds")) * 1000);
    });
  }
  return new Response(mailbox.events.shift() ?? "", { headers: { "Cache-Control": "no-store" } });
}

worker.addEventListener("install", (event) => event.waitUntil(keepEverything()));
worker.addEventListener("activate", (event) => event.waitUntil(clients.claim().then(dropUnusedVersions)));

worker.addEventListener("message", (event) => {
  if (event.data === "claim") return event.waitUntil(clients.claim());
  const mailbox = mailboxAt(event.data.mailbox);
  mailbox.events.push(event.data.event);
  mailbox.wake();
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const [url] = request.url.split(/[?#]/);
  if (url === MAILBOX) event.respondWith(nextEvent(request.url));
  else if (url === PAGE || url === registration.scope) event.respondWith(newestPage(request));
  else if (isOfAnyVersion(url)) event.respondWith(keptCopy(url).then((kept) => kept ?? fetch(request)));
});
