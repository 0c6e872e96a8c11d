// What the charts share.
import { colour } from "dom";

export const ROLES = {
  first: { label: "Starting agent", symbol: "star", sign: "★" },
  main: { label: "Main agent", symbol: "circle", sign: "●" },
  main_exploiter: { label: "Main exploiter", symbol: "diamond", sign: "◆" },
  league_exploiter: { label: "League exploiter", symbol: "square", sign: "■" },
};
for (const role in ROLES) ROLES[role].colour = colour(role);

// Plotly reads a few tags in any label, so names are escaped.
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
export const short = (text, most = 26) => plain(text.length > most ? `${text.slice(0, most - 9)}…${text.slice(-8)}` : text);

export const axis = (more) => ({
  gridcolor: colour("raised"), zerolinecolor: colour("line"), automargin: true, fixedrange: true, ticklabelstandoff: 4, ...more,
});
export const titled = (text) => ({ text, standoff: 6, font: { size: 12 } });
export const framesAxis = (more) => axis({ title: titled("Frames, all learners"), tickformat: "~s", showgrid: false, zeroline: false, rangemode: "tozero", ...more });

// With no traces, the chart gives way to a sentence.
export function plot(node, traces, layout, whileEmpty) {
  if (!traces.length) {
    Plotly.purge(node);
    node.dataset.empty = whileEmpty;
    return Promise.resolve();
  }
  delete node.dataset.empty;
  const theme = {
    paper_bgcolor: colour("panel"), plot_bgcolor: colour("panel"), showlegend: false, hovermode: "closest", uirevision: "kept",
    font: { family: getComputedStyle(node).fontFamily, size: 12, color: colour("muted") },
    hoverlabel: { bgcolor: colour("raised"), bordercolor: colour("line"), font: { color: colour("text") }, align: "left" },
    margin: { l: 8, r: 12, t: 8, b: 8 },
    modebar: { bgcolor: colour("panel"), color: colour("muted"), activecolor: colour("text") },
  };
  const options = { responsive: true, displaylogo: false, showTips: false, modeBarButtons: [["toImage"]], toImageButtonOptions: { format: "svg", filename: node.id || "training" } };
  return Plotly.react(node, traces, { ...theme, ...layout }, options);
}
