// Asks the web host what is wrong, when one of the site's files does not load.

export const VERSION = document.documentElement.dataset.version;

const NEW_VERSION = "There is a new version of this page. Reload it. Your work will still be here.";
const REDIRECTED = "This host sends the page's files to another address, so the workspace cannot run here."
  + " The Files of Canvas do that. Tell your instructor, who must put the site on an ordinary web host.";
const INCOMPLETE = "The host lacks a file of this site. If the staff are updating it, reload the page in a minute."
  + " If that does not help, tell your instructor.";
const NOT_A_SCRIPT = "This host does not send the page's scripts as JavaScript. Tell your instructor.";
const SIGNED_OUT = "The host may have signed you out. Reload the page.";
const NO_ANSWER = "Check your connection, and reload the page.";

/**
 * Resolves to the host's answer without its content, or to null if there is none.
 * @param {URL | string} url
 */
async function askAbout(url) {
  const answer = await fetch(url, { cache: "no-store", redirect: "manual" }).catch(() => null);
  answer?.body?.cancel();
  return answer;
}

/** Resolves to whether the host now has another version of the site. */
export async function isOutdated() {
  try {
    const page = await (await fetch(location.href, { cache: "no-cache" })).text();
    const newest = new DOMParser().parseFromString(page, "text/html").documentElement.dataset.version;
    return Boolean(newest) && newest !== VERSION;
  } catch {
    return false;
  }
}

/**
 * Resolves to what the student can do about these files, or to "" if the host serves them well.
 * @param {(URL | string)[]} urls
 */
export async function whyNotLoaded(urls) {
  if (await isOutdated()) return NEW_VERSION;
  for (const url of urls) {
    const answer = await askAbout(url);
    if (!answer) return NO_ANSWER;
    if (answer.type === "opaqueredirect") return await isSignedOut() ? SIGNED_OUT : REDIRECTED;
    if (answer.status === 404) return INCOMPLETE;
    if (!answer.ok) return `The host refuses a file of this site, with the status ${answer.status}. Reload the page.`;
    if (`${url}`.endsWith(".js") && !/script/.test(answer.headers.get("Content-Type") ?? "")) return NOT_A_SCRIPT;
  }
  return "";
}

// A host that wants a login redirects the page itself too.
async function isSignedOut() {
  return (await askAbout(location.href))?.type === "opaqueredirect";
}
