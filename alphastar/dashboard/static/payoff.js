// The heat map, and the dialog of one pair's games.
import { decode } from "data";
import { byId, clock, colour, element, percent, thousands } from "dom";
import { ROLES, axis, plain, plot, short } from "plotting";

const MOST_NAMED = 32;
const MOST_NUMBERED = 18;
const NEW_GAMES = 5;
const SCALE = [[0, "#ffb547"], [0.25, "#a9793f"], [0.5, "#4d5563"], [0.75, "#4a8cba"], [1, "#86d0ff"]];

function inOrder({ players, elo }, order) {
  const roles = Object.keys(ROLES);
  const key = { age: () => 0, role: (index) => roles.indexOf(players[index].role), rating: (index) => -(elo[index]?.elo ?? -1e6) }[order];
  return players.map((player, index) => ({ ...player, index })).sort((a, b) => key(a.index) - key(b.index));
}

// Null for a pair that has not played. A learner's record is its recent form.
function recordOf({ players, table }, row, column) {
  if (row.form) {
    const [, rate, games] = row.form.find(([name]) => name === column.name) ?? [];
    return games ? { rate, detail: `Recent form, of ${thousands(games)} games in training` } : null;
  }
  const cell = row.index * players.length + column.index;
  const [wins, draws, games] = [table.wins[cell], table.draws[cell], table.games[cell]];
  if (!games) return null;
  const interval = `95% interval ${table.interval[2 * cell]} to ${table.interval[2 * cell + 1]}%`;
  return { rate: (wins + draws / 2) / games, detail: `${wins} won, ${draws} drawn, ${games - wins - draws} lost; ${interval}` };
}

// Every name where they fit. Else the roles' blocks, or places in the order.
function ticks(members, order) {
  const middle = (isIn) => (members.findIndex((one) => one && isIn(one)) + members.findLastIndex((one) => one && isIn(one))) / 2;
  const tinted = (text, role) => `<span style="color:${ROLES[role].colour}">${text}</span>`;
  const frozen = members.filter((one) => one && !one.form);
  const step = 10 * Math.ceil(frozen.length / 80);
  let marks = members.flatMap((one, place) => (one ? [[place, tinted(short(one.name) + (one.form ? " (now)" : ""), one.role)]] : []));
  if (frozen.length > MOST_NAMED) {
    marks = order === "role"
      ? Object.keys(ROLES).slice(1).map((role) => [middle((one) => one.role === role && !one.form), tinted(`${ROLES[role].label}s`, role)])
      : frozen.map((_, place) => [place, String(place + 1)]).filter(([place]) => place === 0 || (place + 1) % step === 0);
    marks = [...marks, [middle((one) => one.form), "Learners (now)"]].filter(([place]) => place >= 0);
  }
  return { tickvals: marks.map(([place]) => place), ticktext: marks.map(([, text]) => text) };
}

export async function drawPayoff(figures, order, isServed) {
  const node = byId("payoff");
  const columns = inOrder(figures, order);
  const learners = figures.learners.filter((learner) => !learner.retired && learner.form.length);
  const rows = learners.length ? [...columns, null, ...learners] : columns;
  const records = rows.map((row) => columns.map((column) => row && recordOf(figures, row, column)));
  const describe = (record, row, column) =>
    row ? `<b>${plain(row.name)}</b> against <b>${plain(column.name)}</b><br>${record ? `${percent(record.rate)}. ${record.detail}` : "Not played"}` : "";
  const isCrowded = columns.length > MOST_NAMED;
  const gap = isCrowded ? 0 : 1;
  const heat = {
    type: "heatmap", zmin: 0, zmax: 100, colorscale: SCALE, xgap: gap, ygap: gap, hoverongaps: true, hoverinfo: "text",
    z: records.map((line) => line.map((record) => (record ? Math.round(100 * record.rate) : null))),
    hovertext: records.map((line, y) => line.map((record, x) => describe(record, rows[y], columns[x]))),
    colorbar: { thickness: 8, len: 0.5, outlinewidth: 0, ticksuffix: "%", tickvals: [0, 50, 100], xpad: 6 },
  };
  if (columns.length <= MOST_NUMBERED) {
    Object.assign(heat, { text: heat.z.map((line) => line.map((rate) => rate ?? "")), texttemplate: "%{text}", textfont: { size: 11 } });
  }
  const shared = { showgrid: false, zeroline: false, ticks: "", fixedrange: false, tickfont: { size: 11 } };
  await plot(node, columns.length ? [heat] : [], {
    plot_bgcolor: colour("page"),
    xaxis: axis({ ...shared, ...ticks(columns, order), tickangle: isCrowded ? 0 : -50 }),
    yaxis: axis({ ...shared, ...ticks(rows, order), autorange: "reversed" }),
  }, "The table begins with the league.");
  node.removeAllListeners?.("plotly_click");
  node.on?.("plotly_click", ({ points: [{ x, y }] }) => rows[y] && openPair(figures, rows[y], columns[x], records[y][x], isServed));
}

const link = (href, text) => element("a", { href, target: "_blank" }, text);

function savedGame({ url, map, loops, players }) {
  const winner = players.find((player) => player.result === "Win");
  return link(url, `${winner ? `${winner.name} wins` : "Draw"}, ${clock(loops)} on ${map}`);
}

async function openPair(figures, row, column, record, isServed) {
  const pair = { first: row.name, second: column.name };
  const named = ({ name, role }) => element("span", { style: `color: ${ROLES[role].colour}` }, name);
  const saved = element("div");
  const fresh = Array.from({ length: NEW_GAMES }, (_, index) => link(`play?${new URLSearchParams({ ...pair, number: index + 1 })}`, `Game ${index + 1}`));
  const wait = figures.engine === "sim" ? "a few seconds" : "minutes, on the real game";
  byId("pair-body").replaceChildren(
    element("h2", named(row), " against ", named(column)),
    element("p.rate", record ? percent(record.rate) : "Not played"),
    element("p.muted", record?.detail),
    ...(isServed
      ? [element("h3.caption", "Watch a new game"), element("p.muted", `It is played as you open it, which takes ${wait}, and counts in no table.`), element("div.links", fresh)]
      : [element("h3.caption", "Games"), element("p.muted", "This page is a saved copy. To watch them, open the run with ", element("code", "alphastar dashboard"), ".")]),
    saved,
  );
  byId("pair").showModal();
  const answer = isServed && (await fetch(`saved?${new URLSearchParams(pair)}`).catch(() => null));
  const games = answer?.ok ? (await decode(await answer.blob())).games : [];
  if (games.length) saved.append(element("h3.caption", "Saved games"), element("div.links", games.map(savedGame)));
}
