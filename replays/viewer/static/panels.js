// What is written round the map: each side's figures, mind, production, army and build order.
import { clock, element, percent, setText, thousands } from "dom";
import { NEUTRAL, countUpTo } from "game";
import { icon } from "glyphs";

const FIGURES = {
  Minerals: (frames, at) => thousands(frames.minerals[at]),
  Gas: (frames, at) => thousands(frames.vespene[at]),
  Supply: (frames, at) => `${frames.supply_used[at]}/${frames.supply_cap[at]}`,
  Workers: (frames, at) => frames.workers[at],
};

function tally(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}

const meter = (share) => element("span.meter", element("i", { style: `width: ${percent(share)}` }));
const section = (title, body) => element("section", element("h2.caption", title), body);

// Rows are made again only when what they show changes.
function refill(node, rows, makeRow) {
  const signature = JSON.stringify(rows, (key, value) => (key === "product" ? value.label : value));
  if (node.signature === signature) return;
  node.signature = signature;
  node.replaceChildren(...rows.map(makeRow));
}

export class SidePanel {
  constructor(game, side, scoreboard, panel, seek) {
    const player = game.players[side];
    Object.assign(this, { game, side });
    this.figures = Object.keys(FIGURES).map(() => element("b.number"));
    scoreboard.append(
      element("div.player", element("h1.clip", { title: player.name }, player.name), element("span.muted", player.race)),
      element("div.figures", Object.keys(FIGURES).map((name, place) => element("div", this.figures[place], element("span.muted", name)))),
    );
    this.chance = element("b.number");
    this.weighed = element("ol.weighed");
    this.order = element("p.order.clip");
    this.production = element("ul.tiles");
    this.army = element("ul.army");
    this.steps = player.build_order.map((step) => {
      const row = element("li", element("span.number.muted", clock(step.loop)), icon(game.typesByName.get(step.name), side), element("span.clip", step.label));
      row.addEventListener("click", () => seek(step.loop));
      return row;
    });
    this.stepLoops = player.build_order.map((step) => step.loop);
    this.buildOrder = element("ol.steps", this.steps);
    const { thinks, rows } = game.orders[side];
    const mind = element("section.mind", element("div.chance", element("h2.caption", "Chance to win"), this.chance), this.weighed, this.order);
    panel.append(
      ...(thinks ? [mind] : rows.length ? [section("Latest order", this.order)] : []),
      section("Production", this.production),
      section("Army", this.army),
      section("Build order", this.buildOrder),
    );
  }

  update(loop, units) {
    const { game, side } = this;
    const at = 2 * game.frameAt(loop) + side;
    Object.values(FIGURES).forEach((read, place) => setText(this.figures[place], read(game.frames, at)));
    const own = [...units.values()].filter((unit) => unit.owner === side && !(unit.flags & game.flags.HALLUCINATED));
    this.#showMind(loop, units);
    this.#showProduction(own);
    this.#showArmy(own);
    this.#showBuildOrder(loop);
  }

  #showMind(loop, units) {
    const { game, side } = this;
    const { thinks } = game.orders[side];
    const decision = game.decisionAt(side, loop, thinks ? undefined : Infinity);
    if (thinks) setText(this.chance, percent(game.winProbabilityAt(side, loop)));
    const weighed = (decision?.weighed ?? []).toSorted((a, b) => b.chance - a.chance);
    refill(this.weighed, weighed, ({ label, chance, isDrawn }) =>
      element(isDrawn ? "li.drawn" : "li", element("span.clip", label), meter(chance), element("span.number", chance < 0.005 ? "<1%" : percent(chance))),
    );
    const selected = Array.from(decision?.selected ?? [], (id) => units.get(id)).filter(Boolean);
    const who = tally(selected, (unit) => unit.type.label).map(([label, group]) => (group.length > 1 ? `${group.length} × ${label}` : label));
    const target = units.get(decision?.target)?.type.label;
    const subject = who.length > 2 ? `${selected.length} units` : who.join(", ");
    setText(this.order, selected.length ? `${subject} → ${decision.label}${target && !decision.label.startsWith("Build") ? `: ${target}` : ""}` : "");
  }

  #showProduction(own) {
    const jobs = own.flatMap((unit) =>
      unit.progress < 1 ? [{ product: unit.type, share: unit.progress }] : unit.making ? [{ product: unit.making, share: unit.makingProgress }] : [],
    );
    const rows = tally(jobs, (job) => job.product)
      .map(([product, group]) => ({ product, count: group.length, share: Math.round(20 * Math.max(...group.map((job) => job.share))) / 20 }))
      .sort((a, b) => a.product.label.localeCompare(b.product.label));
    refill(this.production, rows, ({ product, count, share }) =>
      element("li", { title: product.label }, icon(product, this.side), element("span.clip", product.label), count > 1 && element("b.number", count), meter(share)),
    );
  }

  #showArmy(own) {
    const soldiers = own.filter((unit) => unit.type.kind === "army" && unit.progress === 1);
    const rows = tally(soldiers, (unit) => unit.type)
      .map(([product, group]) => ({ product, count: group.length }))
      .sort((a, b) => b.count * b.product.value - a.count * a.product.value);
    refill(this.army, rows, ({ product, count }) =>
      element("li", { title: product.label }, icon(product, this.side), element("span.clip", product.label), element("b.number", count)),
    );
  }

  #showBuildOrder(loop) {
    const done = countUpTo(this.stepLoops, loop);
    if (done === this.stepsDone) return;
    this.stepsDone = done;
    this.steps.forEach((step, index) => step.classList.toggle("ahead", index >= done));
    const height = this.steps[0]?.getBoundingClientRect().height || 1;
    const rows = Math.floor(this.buildOrder.clientHeight / height);
    this.buildOrder.scrollTop = Math.min(done + 1 - rows, this.steps.length - rows) * height;
  }
}

export function describeUnit(game, unit) {
  const { type } = unit;
  const isKnown = unit.owner !== NEUTRAL && !unit.isMemory && game.engine !== "tracker";
  const states = ["FLYING", "BURROWED", "CLOAKED", "HALLUCINATED"].filter((flag) => unit.flags & game.flags[flag]);
  const facts = [
    isKnown && type.health && ["Health", `${Math.ceil(unit.health * type.health)} / ${type.health}`],
    isKnown && type.shields && ["Shields", `${Math.round(unit.shields * type.shields)} / ${type.shields}`],
    unit.energy && ["Energy", unit.energy],
    unit.progress < 1 && ["Built", percent(unit.progress)],
    unit.making && ["Making", `${unit.making.label}, ${percent(unit.makingProgress)}`],
    states.length && ["State", states.join(", ").toLowerCase()],
    unit.isMemory && ["State", "as last seen"],
  ].filter(Boolean);
  return [
    element("b", type.label),
    element(`p.clip.side${unit.owner}`, game.players[unit.owner]?.name ?? "Neutral"),
    element("dl", facts.flatMap(([name, value]) => [element("dt.muted", name), element("dd.number", value)])),
  ];
}
