// Keeps the site for use offline. The build puts VERSION and FILES above this line.

const PREFIX = `workspace ${registration.scope} `;
const CACHE = PREFIX + VERSION;
const PAGE = new URL("index.html", location).href;
const MAILBOX = new URL("mailbox", location).href;
const PATIENCE_MS = 3000; // with a network that may never answer

const OWN = new Set(FILES.map((name) => new URL(name, location).href));

async function keepEverything() {
  const cache = await caches.open(CACHE);
  await cache.add(new Request(PAGE, { cache: "no-cache" }));
  // A file's name changes with its content, so what an earlier version fetched is still right.
  await Promise.all([...OWN].map(async (url) => {
    const kept = await caches.match(url);
    await (kept ? cache.put(url, kept) : cache.add(url));
  }));
  await skipWaiting();
}

async function takeOver() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await clients.claim();
}

async function keptCopy(url) {
  const kept = await caches.match(url, { cacheName: CACHE });
  // Some hosts redirect every .html, and a browser refuses a kept page that was redirected.
  return kept?.redirected ? new Response(kept.body, kept) : kept;
}

// The network comes first, so that a reload brings a corrected site at once.
async function newestPage(request) {
  const fetched = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  const kept = await keptCopy(PAGE);
  if (!kept) return fetched;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const fresh = await Promise.race([fetched.catch(() => null), late]);
  return fresh && fresh.status < 500 ? fresh : kept;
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
addEventListener("activate", (event) => event.waitUntil(takeOver()));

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
  else if (OWN.has(url)) event.respondWith(keptCopy(url).then((kept) => kept ?? fetch(request)));
});
