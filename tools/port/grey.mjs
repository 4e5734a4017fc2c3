// `grey` of docs/spec/grey.md, once the samples are 8 bits.

import { areEqual, mapped, zeros } from "./arrays.mjs";
import { standsOut } from "./edges.mjs";
import { eightBits, FAINT } from "./eight_bits.mjs";
import { greatest, indexOfGreatest, least, span } from "./maths.mjs";

/** GREY-2 */
function brightnessOf([R, G, B]) {
  const thousandths = (i) => 299 * R.data[i] + 587 * G.data[i] + 114 * B.data[i];
  return mapped("uint8", R, (_, i) => Math.floor((thousandths(i) + 500) / 1000));
}

/** GREY-3 */
function overWhite(plane, alpha) {
  if (alpha === undefined) return plane;
  const A = alpha.data;
  return mapped("uint8", plane, (g, i) => 255 - Math.floor(((255 - g) * A[i] + 127) / 255));
}

const isLikeLabels = ({ data }) => least(data) <= 1 && greatest(data) < 16;

/** GREY-4, for levels that were computed and so cannot be labels. */
export const neverLabels = (image) => (isLikeLabels(image) ? zeros("uint8", image.shape) : image);

/** GREY-6: spreads the few levels of a mask or a faint drawing over the range. */
export function spreadIfDrawn(image) {
  const [low, high] = [least(image.data), greatest(image.data)];
  const s = high - low;
  if (s < 1 || s > 15) return image;
  const isDrawn = isLikeLabels(image) || new Set(image.data).size <= s / 2;
  if (!isDrawn || !(high === 1 || standsOut(image))) return image;
  return mapped("uint8", image, (v) => (v - low) * Math.floor(255 / s));
}

/** GREY-2, GREY-3, GREY-7, GREY-4: the one plane that stands for a colour picture. */
function fromColour(colours, alpha) {
  const brightness = overWhite(brightnessOf(colours), alpha);
  const ownSpan = span(brightness.data);
  if (ownSpan >= FAINT) return brightness;

  const shown = colours.map((plane) => overWhite(plane, alpha));
  const planes = alpha === undefined ? shown : [...shown, alpha];
  const spans = planes.map(({ data }) => span(data));
  if (greatest(spans) >= Math.max(FAINT, 3 * ownSpan)) return planes[indexOfGreatest(spans)];
  return shown.every((plane) => areEqual(plane, brightness)) ? brightness : neverLabels(brightness);
}

/** GREY-1 to GREY-7 */
export function grey(picture) {
  const { colours, alpha } = eightBits(picture);
  return spreadIfDrawn(colours.length === 1 ? colours[0] : fromColour(colours, alpha));
}
