// Losses and throughput: a small chart for each measure, with a line for each learner.
import { byId, element, setText } from "dom";
import { ROLES, axis, framesAxis, plain, plot } from "plotting";

const MEASURES = new Map([
  ["games/win_rate", "Win rate in training"],
  ["policy_loss", "Policy loss"],
  ["value_loss", "Value loss"],
  ["teacher_kl", "KL from the teacher"],
  ["entropy/function", "Entropy of the function"],
]);

export function otherMeasures({ learners }) {
  const names = new Set(learners.flatMap(({ curves }) => Object.keys(curves)));
  return [...names].filter((name) => !MEASURES.has(name)).sort((a, b) => (b === "explained_variance") - (a === "explained_variance") || a.localeCompare(b));
}

function line(curve, name, role, width = 1.5) {
  if (!curve) return [];
  return [{ ...curve, name: plain(name), mode: curve.x.length > 1 ? "lines" : "markers", line: { color: ROLES[role].colour, width }, hovertemplate: "%{y:.4~g} at %{x:.3s}", hoverlabel: { namelength: -1 } }];
}

export function drawTraining({ learners, league, imitation }, chosen) {
  // Main agents are drawn last, and so on top.
  const ofLearners = (measure) => learners.toReversed().flatMap(({ curves, name, role }) => line(curves[measure], name, role, learners.length > 4 ? 1 : 1.5));
  const charts = [
    ["Imitation loss", line(imitation.loss, "imitation", "first")],
    ["League frames a second", line(league.frames_per_s, "all learners", "first"), { rangemode: "tozero" }],
    ...[...MEASURES].map(([measure, title]) => [title, ofLearners(measure), measure === "games/win_rate" && { tickformat: ".0%", range: [0, 1] }]),
    [chosen.replaceAll(/[_/]/g, " ") || "Other measures", ofLearners(chosen)],
  ];
  const holder = byId("training");
  if (!holder.children.length) holder.append(...charts.map(() => element("div", element("h3.caption.clip"), element("div.chart"))));
  return Promise.all(charts.map(([title, traces, yaxis], index) => {
    const [heading, node] = holder.children[index].children;
    setText(heading, title);
    return plot(node, traces, { xaxis: framesAxis({ title: undefined, nticks: 5 }), yaxis: axis({ nticks: 5, ...yaxis }) }, "Nothing yet.");
  }));
}
