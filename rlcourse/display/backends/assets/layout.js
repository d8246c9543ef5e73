// Arranging the page so that the pictures are as large as they can be.

import { $ } from "./dom.js";

/** @import { Frame, Picture } from "./types.js" */

/**
 * A verdict goes above the pictures or beside them.
 * @param {Frame} frame
 */
export function arrange({ pictures, verdict, wide }) {
  if (!pictures.length) return;
  const { classList } = $("scene");
  classList.remove("beside");
  const withVerdictAbove = arrangePictures(pictures);
  if (!verdict || wide) return;
  classList.add("beside");
  const fits = $("verdict").scrollHeight <= $("verdict").clientHeight + 1;
  if (fits && arrangePictures(pictures) > withVerdictAbove) return;
  classList.remove("beside");
  arrangePictures(pictures);
}

/**
 * Put them side by side or one above the other, and return their scale.
 * @param {Picture[]} pictures
 */
function arrangePictures(pictures) {
  const { clientWidth: across, clientHeight: down, classList } = $("pictures");
  const [{ width, height }, count] = [pictures[0], pictures.length];
  const stacked = Math.min(across / width, down / count / height);
  const inRow = Math.min(across / count / width, down / height);
  classList.toggle("stacked", stacked > inRow);
  return Math.max(stacked, inRow);
}
