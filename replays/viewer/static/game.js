// The replay, asked about any moment. Rows lie unit after unit, so a unit's next frame is the next row.
import { LOOPS_PER_SECOND, clamp, mix } from "dom";

export const NEUTRAL = 2;
const JUMP_TILES_PER_LOOP = 0.45; // Faster than any unit runs: a blink or a recall.

// How many of the sorted values are at most this one.
export function countUpTo(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function turn(from, to, share) {
  return from + Math.atan2(Math.sin(to - from), Math.cos(to - from)) * share;
}

// Catmull-Rom, kept between its two middle points so that a unit that stops does not overshoot.
function glide(column, before, row, next, after, share) {
  const [a, b, c, d] = [column[before], column[row], column[next], column[after]];
  const value = b + 0.5 * share * (c - a + share * (2 * a - 5 * b + 4 * c - d + share * (3 * (b - c) + d - a)));
  return clamp(value, Math.min(b, c), Math.max(b, c));
}

export class Game {
  #flagsOfType;

  constructor(data) {
    Object.assign(this, data);
    for (const column of Object.values(this.units)) {
      for (let row = 1; row < column.length; row++) column[row] += column[row - 1];
    }
    this.lastLoop = this.frames.loop.at(-1);
    this.products = [...this.types, ...this.upgrades.map((label) => ({ label }))];
    this.typesByName = new Map(this.types.map((type) => [type.name, type]));
    this.#flagsOfType = this.types.map((type) => (type.is_flying * this.flags.FLYING) | (type.name.includes("Burrowed") * this.flags.BURROWED));
    this.headings = this.#findHeadings();
    this.orders = this.#splitDecisions();
  }

  frameAt(loop) {
    return Math.max(countUpTo(this.frames.loop, loop) - 1, 0);
  }

  // Every unit that exists at this loop, by id.
  unitsAt(loop) {
    const { spans, units, frames, position_scale: scale } = this;
    const frame = this.frameAt(loop);
    const gap = (frames.loop[frame + 1] ?? 0) - frames.loop[frame];
    const found = new Map();
    for (let span = 0, first = 0; span < spans.id.length; first += spans.frame_count[span++]) {
      const last = first + spans.frame_count[span] - 1;
      const row = first + frame - spans.first_frame[span];
      if (row < first || row > last) continue;
      const next = Math.min(row + 1, last);
      const stride = Math.hypot(units.x[next] - units.x[row], units.y[next] - units.y[row]) / scale;
      const share = gap > 0 ? clamp((loop - frames.loop[frame]) / gap, 0, 1) : 0;
      const along = stride > JUMP_TILES_PER_LOOP * gap ? 0 : share;
      const [before, after] = [Math.max(row - 1, first), Math.min(next + 1, last)];
      const type = this.types[units.type[row]];
      found.set(spans.id[span], {
        id: spans.id[span], row, first, type,
        owner: units.owner[row],
        x: glide(units.x, before, row, next, after, along) / scale,
        y: glide(units.y, before, row, next, after, along) / scale,
        heading: turn(this.headings[before], this.headings[row], Math.min(3 * share, 1)),
        health: mix(units.health[row], units.health[next], share) / 255,
        shields: mix(units.shields[row], units.shields[next], share) / 255,
        progress: units.progress[row] < 255 ? Math.min(mix(units.progress[row], units.progress[next], share), 254) / 255 : 1,
        energy: units.energy[row],
        making: units.making[row] ? this.products[units.making[row]] : null,
        makingProgress: units.making_progress[row] / 255,
        flags: units.flags[row] | this.#flagsOfType[units.type[row]],
        seenBy: units.seen_by[row],
        target: units.target[row],
      });
    }
    return found;
  }

  // The units that a side can place, or all for `null`. Buildings in the fog are as it last saw them.
  shownTo(side, units) {
    const shown = new Map();
    for (const unit of units.values()) {
      if (unit.flags & this.flags.UNPLACED) continue;
      if (side === null || unit.owner !== 1 - side || (unit.seenBy >> side) & 1) shown.set(unit.id, unit);
      else if (unit.type.is_structure) {
        let row = unit.row;
        while (row >= unit.first && !((this.units.seen_by[row] >> side) & 1)) row--;
        if (row >= unit.first) shown.set(unit.id, this.#memory(unit, row));
      }
    }
    return shown;
  }

  // A side's latest decision, unless that is to wait and it gave an order shortly before.
  decisionAt(side, loop, patience = 3 * LOOPS_PER_SECOND) {
    const { loops, rows } = this.orders[side];
    const latest = countUpTo(loops, loop) - 1;
    for (let index = latest; index >= 0 && loop - loops[index] <= patience; index--) {
      if (rows[index].selected.length) return rows[index];
    }
    return rows[latest];
  }

  winProbabilityAt(side, loop) {
    const { loops, rows } = this.orders[side];
    return rows[Math.max(countUpTo(loops, loop) - 1, 0)]?.winProbability;
  }

  #memory(unit, row) {
    const { units, position_scale: scale } = this;
    return {
      ...unit, isMemory: true, health: 1, shields: 1, energy: 0, making: null, target: 0,
      type: this.types[units.type[row]], progress: units.progress[row] / 255, flags: units.flags[row],
      x: units.x[row] / scale, y: units.y[row] / scale,
    };
  }

  // A unit faces the way that it is about to go, or else the way that it last went.
  #findHeadings() {
    const { x, y } = this.units;
    const headings = new Float32Array(x.length);
    let row = 0;
    for (const count of this.spans.frame_count) {
      let heading = -Math.PI / 2;
      for (const last = row + count - 1; row <= last; row++) {
        const [dx, dy] = row < last ? [x[row + 1] - x[row], y[row + 1] - y[row]] : [0, 0];
        if (Math.abs(dx) + Math.abs(dy) > 2) heading = Math.atan2(dy, dx);
        headings[row] = heading;
      }
    }
    return headings;
  }

  #splitDecisions() {
    const { decisions, position_scale: scale } = this;
    const { thoughts } = decisions;
    const sides = [0, 1].map(() => ({ loops: [], rows: [], thinks: false }));
    const width = thoughts ? thoughts.functions.length / decisions.loop.length : 0;
    let tag = 0;
    decisions.loop.forEach((loop, index) => {
      const side = sides[decisions.side[index]];
      const row = {
        loop,
        label: this.functions[decisions.function[index]],
        selected: decisions.selected.subarray(tag, (tag += decisions.tag_count[index])),
        target: decisions.target[index],
        point: decisions.x[index] || decisions.y[index] ? { x: decisions.x[index] / scale, y: decisions.y[index] / scale } : null,
      };
      if (Number.isFinite(thoughts?.win_probability[index])) {
        side.thinks = true;
        row.winProbability = thoughts.win_probability[index];
        row.weighed = Array.from({ length: width }, (_, place) => ({
          label: this.functions[thoughts.functions[index * width + place]],
          chance: thoughts.chances[index * width + place] / 255,
          isDrawn: place === 0,
        }));
      }
      side.loops.push(loop);
      side.rows.push(row);
    });
    return sides;
  }
}
