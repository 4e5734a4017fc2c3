// docs/spec/mtp.md

import { grid } from "./arrays.mjs";
import { least, total } from "./maths.mjs";
import { area, torqueOf, windowSums } from "./torque.mjs";

/** MTP-2 */
export const odd = (x) => 2 * Math.floor(x / 2) + 1;

/** MTP-1 */
export function defaultScales(rows, cols) {
  const size = Math.min(rows, cols);
  return Array.from({ length: 16 }, (_, i) => Math.floor((size * 2 ** (i / 3)) / 50 + 0.5));
}

/** MTP-2: a shape's distinct windows, smallest first. */
export function ladder(scales, aspect, diagonal) {
  const t = diagonal ? 2 : 0;
  const side = (scale, quarters) => Math.max(3, odd(scale * 2 ** (quarters / 4)));
  const order = (a, b) => a.height - b.height || a.width - b.width;
  return scales
    .map((s) => ({ height: side(s, t + aspect), width: side(s, t - aspect), diagonal }))
    .sort(order)
    .filter((window, i, sorted) => i === 0 || order(sorted[i - 1], window) !== 0);
}

/** MTP-3: the flat indices of the up to eight pixels round pixel `i`. */
function around(i, [rows, cols]) {
  const row = Math.floor(i / cols);
  const col = i % cols;
  const found = [];
  for (let r = Math.max(row - 1, 0); r <= Math.min(row + 1, rows - 1); r++) {
    for (let c = Math.max(col - 1, 0); c <= Math.min(col + 1, cols - 1); c++) {
      if (r !== row || c !== col) found.push(r * cols + c);
    }
  }
  return found;
}

/** MTP-3, MTP-4: the set of the flat indices of the candidates in one map. */
function candidates(maps, step, shape, { threshold, all_sizes }) {
  const map = maps[step];
  const rivals = maps.filter((_, other) => all_sizes || Math.abs(other - step) === 1);
  const found = new Set();
  map.forEach((value, i) => {
    if (Math.abs(value) < threshold) return;
    const beats = (other) => (value > 0 ? other > value : other < value);
    if (rivals.some((other) => beats(other[i]))) return;
    if (!around(i, shape).some((j) => beats(map[j]))) found.add(i);
  });
  return found;
}

/** MTP-5: removes the plateau of `seed` from the set `pending`, and returns its pixels. */
function takePlateau(seed, pending, map, shape) {
  const members = [seed];
  pending.delete(seed);
  for (const member of members) { // also visits the members that it adds
    for (const i of around(member, shape)) {
      if (map[i] === map[seed] && pending.delete(i)) members.push(i);
    }
  }
  return members.map((i) => ({ row: Math.floor(i / shape[1]), col: i % shape[1] }));
}

/** MTP-5: the members nearest a plateau's centroid. */
function central(members) {
  const rowSum = total(members.map(({ row }) => row));
  const colSum = total(members.map(({ col }) => col));
  const distances = members.map(
    ({ row, col }) => members.length * (row ** 2 + col ** 2) - 2 * (row * rowSum + col * colSum),
  );
  const nearest = least(distances);
  return members.filter((_, i) => distances[i] === nearest);
}

/** MTP-3 to MTP-5: the `{step, row, col}` of each extremum of a ladder's flat torque maps. */
export function extrema(maps, shape, rules) {
  const found = [];
  maps.forEach((map, step) => {
    const pending = candidates(maps, step, shape, rules);
    for (const seed of pending) {
      const plateau = takePlateau(seed, pending, map, shape);
      for (const pixel of central(plateau)) found.push({ step, ...pixel });
    }
  });
  return found;
}

/** MTP-7: whether each patch is kept. Tickets can pass 2^53, so they are BigInts. */
export function lottery(sums, areas, limit) {
  if (sums.length <= limit) return Array.from(sums, () => true);
  const tickets = Array.from(sums, (sum, i) => {
    const draw = (40503n * BigInt(Math.abs(sum)) + 12011n * BigInt(areas[i])) % 65521n;
    return draw * draw * BigInt(areas[i]);
  });
  const cutoff = BigUint64Array.from(tickets).sort()[limit - 1];
  return tickets.map((ticket) => ticket <= cutoff);
}

/** MTP-6: the patches in these forces, as `{row, col, height, width, diagonal, sum, torque}`. */
export function mtp(force, { scales, limit, ...rules }) {
  const shape = force.shape.slice(1);
  const fits = (scale) => Math.max(scale, 3) <= Math.min(...shape);
  const usable = (scales ?? defaultScales(...shape)).filter(fits);
  const sumAt = windowSums(force);
  const mapOf = (window) =>
    grid("float64", shape, (row, col) => torqueOf(sumAt(row, col, window), window)).data;

  const distinct = new Map();
  for (const diagonal of [false, true]) {
    for (const aspect of [-2, -1, 0, 1, 2]) {
      const windows = ladder(usable, aspect, diagonal);
      for (const { step, row, col } of extrema(windows.map(mapOf), shape, rules)) {
        const window = windows[step];
        const sum = sumAt(row, col, window);
        const key = [row, col, window.height, window.width, diagonal].join();
        distinct.set(key, { row, col, ...window, sum, torque: torqueOf(sum, window) });
      }
    }
  }
  const patches = [...distinct.values()];
  if (limit === null) return patches;
  const kept = lottery(patches.map(({ sum }) => sum), patches.map(area), limit);
  return patches.filter((_, i) => kept[i]);
}
