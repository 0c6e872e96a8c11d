// Which part of the map is in view. While it follows the action, that depends on the time alone.
import { LOOPS_PER_SECOND, clamp, mix } from "dom";
import { countUpTo } from "game";

const CLOSEST_FOLLOW_TILES = 20;
const MOST_PIXELS_PER_TILE = 64;
const EASE_SECONDS = 5;
const LOOK_LOOPS = 12 * LOOPS_PER_SECOND;

const boxOf = ([left, bottom, right, top], margin, least = 0) => [
  (left + right) / 2, (bottom + top) / 2, Math.max(right - left + margin, least), Math.max(top - bottom + margin, least),
];

// Of the deaths in a fight, those near this loop; or all of them, in a lull.
function heartOf(fight, deaths, loop) {
  const [left, bottom, right, top] = fight.box;
  const [from, to] = [loop - LOOK_LOOPS, loop + LOOK_LOOPS].map((edge) => countUpTo(deaths.loop, edge));
  const rows = Array.from({ length: to - from }, (_, offset) => from + offset).filter(
    (row) => deaths.value[row] && left <= deaths.x[row] && deaths.x[row] <= right && bottom <= deaths.y[row] && deaths.y[row] <= top,
  );
  const [xs, ys] = [deaths.x, deaths.y].map((column) => rows.map((row) => column[row]));
  return rows.length ? [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)] : fight.box;
}

// For each second, the centre and size of the costliest fight or else of the map, eased.
function direct(game, whole) {
  const cost = (fight) => fight.losses[0] + fight.losses[1];
  const costliestFirst = game.fights.toSorted((a, b) => cost(b) - cost(a));
  const lead = EASE_SECONDS * LOOPS_PER_SECOND;
  const cuts = Array.from({ length: Math.ceil(game.lastLoop / LOOPS_PER_SECOND) + 2 }, (_, second) => {
    const loop = second * LOOPS_PER_SECOND;
    const fight = costliestFirst.find((one) => one.first_loop - lead <= loop && loop <= one.last_loop + lead);
    if (!fight) return whole;
    const [x, y, width, height] = boxOf(heartOf(fight, game.deaths, loop), 12, CLOSEST_FOLLOW_TILES);
    return [x, y, Math.min(width, whole[2]), Math.min(height, whole[3])];
  });
  const offsets = Array.from({ length: 2 * EASE_SECONDS - 1 }, (_, index) => index + 1 - EASE_SECONDS);
  const weight = (offset) => (1 + Math.cos((Math.PI * offset) / EASE_SECONDS)) / (2 * EASE_SECONDS);
  return cuts.map((_, second) =>
    whole.map((_, place) => offsets.reduce((sum, offset) => sum + weight(offset) * cuts[clamp(second + offset, 0, cuts.length - 1)][place], 0)),
  );
}

export class Camera {
  follows = true;
  #isWhole = true;

  constructor(game, bounds) {
    this.bounds = bounds;
    this.whole = boxOf(bounds, 3);
    this.script = direct(game, this.whole);
  }

  get isCloseUp() {
    return this.scale > 1.3 * this.#scaleFor(this.whole);
  }

  update(loop, width, height) {
    Object.assign(this, { width, height });
    if (this.follows) {
      const second = loop / LOOPS_PER_SECOND;
      const [from, to] = this.script.slice(Math.floor(second), Math.floor(second) + 2);
      this.#frame(from.map((value, place) => mix(value, to[place], second % 1)));
    } else if (this.#isWhole) this.#frame(this.whole);
  }

  showWhole() {
    [this.follows, this.#isWhole] = [false, true];
  }

  hold() {
    this.follows = this.#isWhole = false;
  }

  pan(right, down) {
    const [left, bottom, farRight, top] = this.bounds;
    this.hold();
    this.x = clamp(this.x + right / this.scale, left, farRight);
    this.y = clamp(this.y - down / this.scale, bottom, top);
  }

  // The point under the pixel stays there.
  zoom(factor, pixelX = this.width / 2, pixelY = this.height / 2) {
    const before = this.scale;
    this.scale = clamp(before * factor, this.#scaleFor(this.whole), MOST_PIXELS_PER_TILE);
    const shift = this.scale / before - 1;
    this.pan((pixelX - this.width / 2) * shift, (pixelY - this.height / 2) * shift);
    if (factor < 1 && this.scale === before) this.showWhole();
  }

  toPixels({ x, y }) {
    return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale];
  }

  #scaleFor([, , width, height]) {
    return Math.min(this.width / width, this.height / height);
  }

  // Without showing what lies beyond the map, where it can be helped.
  #frame(box) {
    const [x, y, width, height] = this.whole;
    this.scale = this.#scaleFor(box);
    const [playX, playY] = [width - this.width / this.scale, height - this.height / this.scale].map((spare) => Math.max(spare / 2, 0));
    this.x = clamp(box[0], x - playX, x + playX);
    this.y = clamp(box[1], y - playY, y + playY);
  }
}
