// What lies under and over the units: terrain, creep and fog. Coordinates here are tiles, with y up.
import { clamp, element } from "dom";
import { countUpTo } from "game";
import { blend, traceRounded } from "glyphs";

export const VOID = "#090c12";
const [LOW_GROUND, HIGH_GROUND] = ["#1d2634", "#36445a"];
const HEIGHT_STEP = 4; // A cliff is 16, so a ramp shows as stairs.
const TERRAIN_PIXELS = 2048;

// The rounded outline of the tiles that pass a test.
function outline(width, height, isInside) {
  const inside = (x, y) => x >= 0 && y >= 0 && x < width && y < height && isInside(y * width + x);
  const stride = width + 1;
  const edges = new Map();
  const link = (from, to) => edges.set(from, [...(edges.get(from) ?? []), to]);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (!isInside(y * width + x)) continue;
      const corner = y * stride + x;
      if (!inside(x, y - 1)) link(corner, corner + 1);
      if (!inside(x + 1, y)) link(corner + 1, corner + stride + 1);
      if (!inside(x, y + 1)) link(corner + stride + 1, corner + stride);
      if (!inside(x - 1, y)) link(corner + stride, corner);
    }
  }
  const path = new Path2D();
  for (const [start, ends] of edges) {
    while (ends.length) {
      const middles = [];
      let from = start;
      do {
        const to = edges.get(from).pop();
        middles.push([((from % stride) + (to % stride)) / 2, (Math.floor(from / stride) + Math.floor(to / stride)) / 2]);
        from = to;
      } while (from !== start);
      traceRounded(path, middles);
    }
  }
  return path;
}

export class Ground {
  #creep;
  #creepChanges = 0;
  #creepOutline = null;

  constructor(game) {
    this.game = game;
    [this.width, this.height] = game.terrain.size;
    this.bounds = this.#findBounds();
    this.picture = this.#paintTerrain();
    this.#creep = new Uint8Array(this.width * this.height);
    this.fog = element("canvas", { width: this.width, height: this.height });
    this.fogPixels = new ImageData(this.width, this.height);
  }

  drawTerrain(context) {
    context.drawImage(this.picture, 0, 0, this.width, this.height);
  }

  drawCreep(context, frame) {
    const { creep } = this.game;
    const [was, now] = [this.#creepChanges, countUpTo(creep.frame, frame)];
    if (was !== now) {
      for (let row = Math.min(was, now); row < Math.max(was, now); row++) {
        this.#creep[creep.y[row] * this.width + creep.x[row]] ^= 1;
      }
      this.#creepChanges = now;
      this.#creepOutline = outline(this.width, this.height, (tile) => this.#creep[tile]);
    }
    if (!this.#creepOutline) return;
    context.fillStyle = "rgb(150 84 176 / 0.26)";
    context.fill(this.#creepOutline);
  }

  // The shade follows from sight ranges and cliffs. Which units show is as the engine recorded it.
  drawFog(context, units, side) {
    const { width, height, game } = this;
    const light = new Float32Array(width * height);
    const levels = game.terrain.height;
    for (const unit of units.values()) {
      if (unit.owner !== side) continue;
      const sight = unit.progress < 1 ? 4 : unit.type.sight;
      const eyes = unit.flags & game.flags.FLYING ? 255 : levels[Math.floor(unit.y) * width + Math.floor(unit.x)] + 8;
      for (let y = Math.max(Math.floor(unit.y - sight), 0); y < Math.min(unit.y + sight, height); y++) {
        for (let x = Math.max(Math.floor(unit.x - sight), 0); x < Math.min(unit.x + sight, width); x++) {
          const tile = y * width + x;
          if (light[tile] >= 1 || levels[tile] > eyes) continue;
          const distance = Math.sqrt((x + 0.5 - unit.x) ** 2 + (y + 0.5 - unit.y) ** 2);
          light[tile] = Math.max(light[tile], (sight + 0.4 - distance) / 1.5);
        }
      }
    }
    light.forEach((lit, tile) => this.fogPixels.data.set([9, 12, 18, 170 * (1 - clamp(lit, 0, 1))], 4 * tile));
    this.fog.getContext("2d").putImageData(this.fogPixels, 0, 0);
    context.drawImage(this.fog, 0, 0);
  }

  #findBounds() {
    let [left, bottom, right, top] = [this.width, this.height, 0, 0];
    this.game.terrain.pathable.forEach((isOpen, tile) => {
      if (!isOpen) return;
      const [x, y] = [tile % this.width, Math.floor(tile / this.width)];
      [left, bottom, right, top] = [Math.min(left, x), Math.min(bottom, y), Math.max(right, x + 1), Math.max(top, y + 1)];
    });
    return left < right ? [left, bottom, right, top] : [0, 0, this.width, this.height];
  }

  #paintTerrain() {
    const { width, height } = this;
    const { pathable, buildable, height: levels } = this.game.terrain;
    const scale = Math.min(Math.floor(TERRAIN_PIXELS / Math.max(width, height)), 24);
    const picture = element("canvas", { width: width * scale, height: height * scale });
    const context = picture.getContext("2d", { alpha: false });
    context.scale(scale, scale);
    context.fillStyle = VOID;
    context.fillRect(0, 0, width, height);
    const step = (tile) => Math.round(levels[tile] / HEIGHT_STEP);
    // Real maps have stray open tiles at the foot of a chasm, so the range is that of the ground to build on.
    const flats = Array.from(buildable.keys()).filter((tile) => buildable[tile]).map(step).sort((a, b) => a - b);
    const [lowest, highest] = [0.01, 0.99].map((share) => flats[Math.floor(share * flats.length)] ?? 0);
    const rise = Math.max(highest - lowest, 6);
    context.lineWidth = 0.12;
    context.strokeStyle = "rgb(190 210 240 / 0.07)";
    for (let least = lowest; least <= highest; least++) {
      const plateau = outline(width, height, (tile) => pathable[tile] && Math.max(step(tile), lowest) >= least);
      context.translate(0, -0.3);
      context.fillStyle = "rgb(0 0 0 / 0.14)";
      context.fill(plateau);
      context.translate(0, 0.3);
      context.fillStyle = blend(LOW_GROUND, HIGH_GROUND, (least - lowest) / rise);
      context.fill(plateau);
      context.stroke(plateau);
    }
    // Dots give the eye a scale, and something to hold on to while the camera moves.
    context.fillStyle = "rgb(190 210 240 / 0.1)";
    for (let y = 4; y < height; y += 4) {
      for (let x = 4; x < width; x += 4) {
        if (pathable[y * width + x] && pathable[(y - 1) * width + x - 1]) context.fillRect(x - 0.08, y - 0.08, 0.16, 0.16);
      }
    }
    return picture;
  }
}
