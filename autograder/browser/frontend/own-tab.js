// The workspace in another page's frame. A browser gives a frame a storage of its own, which it may
// drop at exit. So the frame offers its own tab, and hands the work over to that.

import { notify } from "./dom.js";
import { isSame } from "./work.js";

/** @import { FileActions } from "./file-actions.js" */
/** @import { Content } from "./messages.js" */
/** @import { Change } from "./types.js" */
/** @import { Work } from "./work.js" */

export const IS_IN_FRAME = top !== self;

const WARNING = "Your work is not safe inside another site's page: the browser may drop it when you close it.";

/**
 * In a frame, warn.
 * @param {Work} work
 * @param {FileActions} actions
 */
export function offerOwnTab(work, actions) {
  /** @type {Set<Window>} */
  const tabs = new Set();
  addEventListener("message", ({ source, origin, data }) => {
    const tab = [...tabs].find((each) => each === source);
    if (!tab || origin !== location.origin || !data.wantsWork) return;
    tabs.delete(tab); // once, and not again when that tab is reloaded
    tab.postMessage({ work: work.changed }, origin);
    warn("The workspace is open in its own tab, with your work. Go on there: what you type here stays here.");
  });
  const openTab = () => {
    const tab = open(location.href);
    if (tab) tabs.add(tab);
    else warn(`No tab could be opened. Download the zip, go to ${location.href} in a new tab, and open the zip there.`);
  };
  /** @param {string} advice */
  const warn = (advice) => notify("frame", `${WARNING} ${advice}`, {
    urgent: true,
    lasting: true,
    actions: { "Open in its own tab": openTab, "Download zip": () => actions.downloadZip() },
  });
  warn("Open the workspace in its own tab. Your work goes with you.");
}

/**
 * In a tab that a frame has opened, take the frame's work.
 * @param {Work} work
 * @param {FileActions} actions
 */
export function takeWorkOfFrame(work, actions) {
  addEventListener("message", ({ source, origin, data }) => {
    if (!opener || source !== opener || origin !== location.origin || !data.work) return;
    /** @type {[string, Content][]} */
    const theirs = [...data.work];
    const differing = theirs.filter(([name, content]) => !isSame(content, work.content(name)));
    const clashes = differing.filter(([name]) => work.changed.has(name));
    const news = differing.filter(([name]) => !work.changed.has(name));
    if (news.length) actions.change(news, "", `${namesIn(news)} came with you from the other page.`);
    if (!clashes.length) return;
    work.keepAside(clashes, "typed inside another page");
    const text = `This tab had its own text of ${namesIn(clashes)}, which is shown. That of the other page was kept too.`;
    notify("clash", text, { actions: { "Earlier versions": () => actions.showVersions() } });
  });
  opener?.postMessage({ wantsWork: true }, location.origin);
}

/** @param {Change[]} files */
const namesIn = (files) => files.map(([name]) => name).join(", ");
