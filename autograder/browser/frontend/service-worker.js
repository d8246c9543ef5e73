// Keeps the site for use offline. The build puts VERSION and FILES above this line.

const PREFIX = `workspace ${registration.scope} `;
const CACHE = PREFIX + VERSION;
const PAGE = new URL("index.html", location).href;
const MAILBOX = new URL("mailbox", location).href;
const PATIENCE_MS = 3000; // with a network that may never answer

const OWN = FILES.map((name) => new URL(name, location).href);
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
  await skipWaiting();
}

// The host no longer has an earlier version's files, so they stay while a tab of it is open.
async function dropUnusedVersions() {
  const { held = [] } = await navigator.locks?.query() ?? {};
  const used = [CACHE, ...held.map(({ name }) => name.replace("workspace version ", PREFIX))];
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && !used.includes(name)) await caches.delete(name);
  }
}

async function keptCopy(url, options) {
  const kept = await caches.match(url, options);
  // Some hosts redirect every .html, and a browser refuses a kept page that was redirected.
  return kept?.redirected ? new Response(kept.body, kept) : kept;
}

// The network comes first, so that a reload brings a corrected site at once.
async function newestPage(request) {
  const fetched = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  const kept = await keptCopy(PAGE, { cacheName: CACHE });
  if (!kept) return fetched;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const fresh = await Promise.race([fetched.catch(() => null), late]);
  return fresh && fresh.status < 500 && fresh.status !== 404 ? fresh : kept; // 404: it is being replaced
}

// Where a browser cannot suspend Python, a demo waits for the viewer's events here: see worker.js.
const mailboxes = new Map();

function mailboxAt(url) {
  const name = new URL(url).searchParams.get("name");
  if (!mailboxes.has(name)) mailboxes.set(name, { events: [], wake() {} });
  return mailboxes.get(name);
}

async function nextEvent(url) {
  const mailbox = mailboxAt(url);
  if (!mailbox.events.length) {
    await new Promise((resolve) => {
      mailbox.wake = resolve;
      setTimeout(resolve, new URL(url).searchParams.get("seconds") * 1000);
    });
  }
  return new Response(mailbox.events.shift() ?? "", { headers: { "Cache-Control": "no-store" } });
}

addEventListener("install", (event) => event.waitUntil(keepEverything()));
addEventListener("activate", (event) => event.waitUntil(clients.claim().then(dropUnusedVersions)));

addEventListener("message", (event) => {
  if (event.data === "claim") return event.waitUntil(clients.claim());
  const mailbox = mailboxAt(event.data.mailbox);
  mailbox.events.push(event.data.event);
  mailbox.wake();
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const [url] = request.url.split(/[?#]/);
  if (url === MAILBOX) event.respondWith(nextEvent(request.url));
  else if (url === PAGE || url === registration.scope) event.respondWith(newestPage(request));
  else if (isOfAnyVersion(url)) event.respondWith(keptCopy(url).then((kept) => kept ?? fetch(request)));
});
