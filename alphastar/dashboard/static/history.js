// How the league came to be: ratings, the mixture, the lineage and the armies.
import { byId, colour, mix, percent, setText } from "dom";
import { ROLES, axis, framesAxis, plain, plot, short, titled } from "plotting";

const NOT_YET = "This appears once the frozen players have played each other.";
// Paul Tol's light scheme, which is made for colour-blind readers.
const ARMY_COLOURS = ["#77aadd", "#ee8866", "#eedd88", "#ffaabb", "#99ddff", "#44bb99", "#bbcc33", "#aaaa00"];

const marker = (members, size) => ({
  size, color: members.map(({ role }) => ROLES[role].colour), symbol: members.map(({ role }) => ROLES[role].symbol),
  line: { color: colour("panel"), width: 1 }, opacity: 1,
});

export function drawRatings({ players, learners, elo, anchor }) {
  const rated = players.map((player, index) => ({ ...player, ...elo[index] })).filter((player) => "elo" in player);
  const isCrowded = rated.length > 40;
  const trace = (members, more) => ({
    x: members.map(({ frames }) => frames), y: members.map((member) => member.elo), hoverinfo: "text", cliponaxis: false,
    hovertext: members.map(({ name, elo, margin }) => `<b>${plain(name)}</b><br>${Math.round(elo)} ± ${Math.round(margin)}`), ...more,
  });
  const chain = (learner) => {
    const own = rated.filter(({ parent }) => parent === learner.name);
    return [...rated.filter(({ name }) => name === own[0]?.source), ...own];
  };
  const traces = [
    ...learners.filter(({ role }) => role === "main").map((learner) => trace(chain(learner), { mode: "lines", hoverinfo: "skip", line: { color: ROLES.main.colour, width: 1.5 } })),
    trace(rated, {
      mode: "markers", marker: marker(rated, rated.map(({ role }) => (role === "first" ? 13 : isCrowded ? 7 : 10))),
      error_y: { array: rated.map(({ margin }) => margin), visible: !isCrowded, color: colour("line"), thickness: 1.5, width: 0 },
    }),
  ];
  setText(byId("ratings-note"), `Each snapshot's Elo, placed where it was frozen.${anchor ? ` ${anchor} is at 0.` : ""}`);
  return plot(byId("ratings"), rated.length > 1 ? traces : [], { xaxis: framesAxis({ rangemode: "normal" }), yaxis: axis({ nticks: 7 }) }, NOT_YET);
}

export function drawNash({ players, mixtures }) {
  const pieces = mixtures.flatMap(({ count, shares, left_out: leftOut }, step) => {
    let base = 0;
    return shares.map(([index, share]) => ({ step, count, leftOut, index, share, base: (base += share) - share, ...players[index] }));
  });
  // Shades go by rank among those that ever had a share, so that neighbours differ as much as they can.
  const ranks = [...new Set(pieces.map(({ index }) => index))].sort((a, b) => a - b);
  const bars = {
    type: "bar", x: pieces.map(({ step }) => step), y: pieces.map(({ share }) => share), base: pieces.map(({ base }) => base),
    marker: {
      color: pieces.map(({ role }) => ROLES[role].colour), line: { color: colour("panel"), width: 1 },
      opacity: pieces.map(({ index }) => mix(0.45, 1, (ranks.indexOf(index) + 1) / ranks.length)),
    },
    text: pieces.map(({ name, parent }) => plain(parent && mixtures.length <= 24 ? name.slice(parent.length + 1).replace(/^0+/, "") : "")),
    textposition: "inside", insidetextanchor: "middle", textangle: 0, textfont: { color: colour("page"), size: 11 }, hoverinfo: "text",
    hovertext: pieces.map(({ name, share, count, leftOut }) =>
      `<b>${plain(name)}</b><br>${percent(share)} among the first ${count} players${leftOut ? `<br>${leftOut} of them lack the games to be weighed` : ""}`),
  };
  const every = Math.ceil(mixtures.length / 14);
  const labelled = mixtures.map((_, step) => step).filter((step) => (mixtures.length - 1 - step) % every === 0);
  return plot(byId("nash"), mixtures.length > 1 ? [bars] : [], {
    barmode: "overlay", bargap: 0.04, uniformtext: { mode: "hide", minsize: 10 },
    xaxis: axis({ title: titled("Players in the league"), tickvals: labelled, ticktext: labelled.map((step) => mixtures[step].count), showgrid: false, zeroline: false }),
    yaxis: axis({ tickformat: ".0%", range: [0, 1], dtick: 0.25, showgrid: false }),
  }, NOT_YET);
}

export function drawLineage({ players, learners, mixtures }) {
  const lanes = [...players.filter(({ parent }) => !parent), ...learners];
  const laneOf = new Map(lanes.map(({ name }, lane) => [name, lane]));
  const shares = new Map(mixtures.at(-1)?.shares);
  const placed = [...players, ...learners].map((member) => ({ ...member, lane: laneOf.get(member.parent ?? member.name) }));
  const byName = new Map(placed.map((member) => [member.name, member]));
  const links = Object.keys(ROLES).map((role) => {
    const [x, y] = [[], []];
    for (const member of placed.filter((one) => one.role === role)) {
      const source = byName.get(member.source);
      // A learner that has reset goes back to its origin, and those lines would cover the chart.
      const isFirstLife = !placed.some((other) => other.parent === (member.parent ?? member.name) && placed.indexOf(other) < placed.indexOf(member));
      if (!source || (!source.parent && !isFirstLife)) continue;
      const ease = (share) => Math.min(3 * share, 1) ** 2 * (3 - 2 * Math.min(3 * share, 1));
      const steps = source.lane === member.lane ? [0, 1] : [...Array.from({ length: 13 }, (_, step) => step / 36), 1];
      x.push(...steps.map((share) => mix(source.frames, member.frames, share)), null);
      y.push(...steps.map((share) => mix(source.lane, member.lane, ease(share))), null);
    }
    return { x, y, mode: "lines", hoverinfo: "skip", opacity: 0.55, line: { color: ROLES[role].colour, width: 1.3 } };
  });
  const snapshots = placed.slice(0, players.length);
  const least = players.length > 40 ? 6 : 9;
  const marks = {
    x: snapshots.map(({ frames }) => frames), y: snapshots.map(({ lane }) => lane), mode: "markers", hoverinfo: "text", cliponaxis: false,
    marker: marker(snapshots, snapshots.map(({ role }, index) => (role === "first" ? 13 : least) + 13 * Math.sqrt(shares.get(index) ?? 0))),
    hovertext: snapshots.map(({ name, source }, index) =>
      `<b>${plain(name)}</b>${source ? `<br>Trained on from ${plain(source)}` : ""}${shares.has(index) ? `<br>${percent(shares.get(index))} of the mixture` : ""}`),
  };
  byId("lineage").style.minHeight = `${Math.max(16 * lanes.length + 50, 170)}px`;
  return plot(byId("lineage"), learners.length ? [...links, marks] : [], {
    xaxis: framesAxis({ rangemode: "normal" }),
    yaxis: axis({ tickvals: lanes.map((_, lane) => lane), ticktext: lanes.map(({ name }) => short(name)), range: [lanes.length - 0.5, -0.5], zeroline: false }),
  }, "The lineage begins with the league.");
}

export function drawArmies({ frames }, learners, everyone) {
  const sum = (list) => list.reduce((a, b) => a + b, 0);
  const pool = (some) => {
    const spent = new Map();
    for (const [type, amounts] of some.flatMap(({ armies }) => Object.entries(armies))) {
      spent.set(type, amounts.map((amount, stretch) => amount + (spent.get(type)?.[stretch] ?? 0)));
    }
    return spent;
  };
  const spent = pool(learners);
  // Ranked over the whole race, so that a type keeps its colour whoever is chosen.
  const ranked = [...pool(everyone)].sort(([, a], [, b]) => sum(b) - sum(a)).map(([type]) => type);
  const totals = [...spent.values()][0]?.map((_, stretch) => sum([...spent.values()].map((amounts) => amounts[stretch]))) ?? [];
  const stretches = totals.map((_, stretch) => stretch).filter((stretch) => totals[stretch]);
  const layer = (name, types, fill) => ({
    name: plain(name), stackgroup: "all", mode: "lines", fillcolor: fill, line: { width: 0.6, color: colour("panel") }, hovertemplate: "%{y:.0%}",
    x: stretches.map((stretch) => Math.round(((stretch + 0.5) * frames) / totals.length)),
    y: stretches.map((stretch) => sum(types.map((type) => spent.get(type)?.[stretch] ?? 0)) / totals[stretch]),
  });
  const layers = [...ranked.slice(0, ARMY_COLOURS.length).map((type, rank) => layer(type, [type], ARMY_COLOURS[rank])), layer("Others", ranked.slice(ARMY_COLOURS.length), colour("faint"))];
  return plot(byId("armies"), stretches.length > 1 ? layers.filter(({ y }) => sum(y)) : [], {
    showlegend: true, hovermode: "x unified", legend: { itemclick: false, itemdoubleclick: false, font: { color: colour("text") } },
    xaxis: framesAxis({ rangemode: "normal" }), yaxis: axis({ tickformat: ".0%", range: [0, 1], dtick: 0.25, showgrid: false }),
  }, "This appears once the learners have finished some games.");
}
