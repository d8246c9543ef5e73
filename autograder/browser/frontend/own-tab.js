// The workspace in another page's frame. A browser gives a frame a storage of its own, which it may
// drop at exit. So the frame offers its own tab, and hands the work over to that.

import { notify } from "./dom.js";
import { isSame } from "./work.js";

export const IS_IN_FRAME = top !== self;

const WARNING = "Your work is not safe inside another site's page: the browser may drop it when you close it.";

/** In a frame, warn. `actions` has downloadZip(). */
export function offerOwnTab(work, actions) {
  const tabs = new Set();
  addEventListener("message", ({ source, origin, data }) => {
    if (!tabs.has(source) || origin !== location.origin || !data.wantsWork) return;
    tabs.delete(source); // once, and not again when that tab is reloaded
    source.postMessage({ work: work.changed }, origin);
    warn("The workspace is open in its own tab, with your work. Go on there: what you type here stays here.");
  });
  const openTab = () => {
    const tab = open(location.href);
    if (tab) tabs.add(tab);
    else warn(`No tab could be opened. Download the zip, go to ${location.href} in a new tab, and open the zip there.`);
  };
  const warn = (advice) => notify("frame", `${WARNING} ${advice}`, {
    urgent: true,
    lasting: true,
    actions: { "Open in its own tab": openTab, "Download zip": () => actions.downloadZip() },
  });
  warn("Open the workspace in its own tab. Your work goes with you.");
}

/** In a tab that a frame has opened, take the frame's work. `actions` is the FileActions. */
export function takeWorkOfFrame(work, actions) {
  addEventListener("message", ({ source, origin, data }) => {
    if (!opener || source !== opener || origin !== location.origin || !data.work) return;
    const differing = [...data.work].filter(([name, content]) => !isSame(content, work.content(name)));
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

const namesIn = (files) => files.map(([name]) => name).join(", ");
