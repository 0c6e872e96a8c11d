// The whole game at a glance: a graph of each measure, and the fights. A click or a drag seeks.
import { clamp, clock, element, percent, setText, thousands } from "dom";

const MOST_POINTS = 300;
const DECISIVE_RATIO = 1.25;

// As means over equal stretches, since there are more samples than pixels.
function thin(loops, values) {
  const size = Math.ceil(loops.length / MOST_POINTS);
  const mean = (list, from) => list.slice(from, from + size).reduce((sum, value, _, part) => sum + value / part.length, 0);
  return Array.from({ length: Math.ceil(loops.length / size) }, (_, index) => [mean(loops, index * size), mean(values, index * size)]);
}

function measuresOf(game) {
  const fromFrames = (title, column) => ({
    title, format: thousands,
    lines: [0, 1].map((side) => thin(game.frames.loop, column.filter((_, at) => at % 2 === side))),
    most: 1.08 * column.reduce((a, b) => Math.max(a, b), 1),
    read: (side, loop) => column[2 * game.frameAt(loop) + side],
  });
  const chances = {
    title: "Chance to win, as each sees it", format: percent, most: 1, hasMidline: true,
    lines: game.orders.map(({ thinks, loops, rows }) => (thinks ? thin(loops, rows.map((row) => row.winProbability ?? 0.5)) : [])),
    read: (side, loop) => game.winProbabilityAt(side, loop),
  };
  const measures = [fromFrames("Army value", game.frames.army), ...(game.frames.income.some(Boolean) ? [fromFrames("Income a minute", game.frames.income)] : [])];
  return game.orders.some((side) => side.thinks) ? [chances, ...measures] : measures;
}

export class Graphs {
  constructor(game, holder, fightMarks, seek) {
    Object.assign(this, { game, holder });
    this.measures = measuresOf(game);
    for (const measure of this.measures) holder.append(this.#graph(measure, seek));
    for (const fight of game.fights) {
      const losses = fight.losses.map((value, side) => `${game.players[side].name} lost ${thousands(value)}`);
      const mark = element("button.fight", { style: this.#span(fight), title: `Fight at ${clock(fight.first_loop)}: ${losses.join(", ")}` });
      const winner = [0, 1].find((side) => DECISIVE_RATIO * fight.losses[side] < fight.losses[1 - side]);
      if (winner !== undefined) mark.classList.add(`side${winner}`);
      mark.addEventListener("click", () => seek(fight.first_loop));
      fightMarks.append(mark);
    }
  }

  update(loop) {
    for (const { readouts, read, format, playhead } of this.measures) {
      readouts.forEach((node, side) => setText(node, read(side, loop) === undefined ? "" : format(read(side, loop))));
      playhead.style.left = `${this.#across(loop)}%`;
    }
  }

  #across(loop) {
    return (100 * loop) / Math.max(this.game.lastLoop, 1);
  }

  #span(fight) {
    return `left: ${this.#across(fight.first_loop)}%; width: ${this.#across(fight.last_loop - fight.first_loop)}%`;
  }

  #graph(measure, seek) {
    const lines = measure.lines.flatMap((line, side) => {
      if (!line.length) return [];
      const points = line.map(([loop, value]) => `${this.#across(loop).toFixed(2)},${(100 - (100 * value) / measure.most).toFixed(1)}`).join(" ");
      const area = !measure.hasMidline && element(`svg:polygon.side${side}`, { points: `0,100 ${points} 100,100` });
      return [area, element(`svg:polyline.side${side}`, { points })];
    });
    measure.playhead = element("i.playhead");
    measure.readouts = [0, 1].map((side) => element(`b.number.side${side}`));
    const plot = element(
      "div.plot",
      this.game.fights.map((fight) => element("i.band", { style: this.#span(fight) })),
      measure.hasMidline && element("i.midline"),
      element("svg:svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": measure.title }, lines),
      measure.playhead,
    );
    const follow = (event) => {
      const box = plot.getBoundingClientRect();
      if (plot.hasPointerCapture(event.pointerId)) seek(clamp((event.clientX - box.left) / box.width, 0, 1) * this.game.lastLoop);
    };
    plot.addEventListener("pointerdown", (event) => {
      plot.setPointerCapture(event.pointerId);
      follow(event);
    });
    plot.addEventListener("pointermove", follow);
    return element("figure", element("figcaption", element("span.caption", measure.title), measure.readouts), plot);
  }
}
