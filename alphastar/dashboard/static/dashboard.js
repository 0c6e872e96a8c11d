import { decode, embeddedData } from "data";
import { byId, element, percent, setText, thousands } from "dom";
import { drawArmies, drawLineage, drawNash, drawRatings } from "history";
import { drawPayoff } from "payoff";
import { ROLES } from "plotting";
import { drawTraining, otherMeasures } from "training";

const POLL_MS = 4000;
const LIVE_WITHIN_S = 30;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;

let { figures, is_served: isServed } = await embeddedData();
let order = "role";

// The choice is kept, and the list is left alone unless it has changed, since it may be open.
function offer(select, labels) {
  if ([...select.options].map((option) => option.value).join("\n") === labels.join("\n")) return;
  const chosen = select.value;
  select.replaceChildren(...labels.map((label) => element("option", { value: label }, label)));
  if (labels.includes(chosen)) select.value = chosen;
}

function armyGroups() {
  const races = [...new Set(figures.learners.map(({ race }) => race))];
  const ofRace = (race) => figures.learners.filter((learner) => learner.race === race);
  return new Map([
    ...races.map((race) => [races.length > 1 ? `All ${race} learners` : "All learners", [ofRace(race), ofRace(race)]]),
    ...figures.learners.map((learner) => [learner.name, [[learner], ofRace(learner.race)]]),
  ]);
}

function showStatus(isReachable = true) {
  const isLive = isServed && isReachable && Date.now() / 1000 - figures.logged_at < LIVE_WITHIN_S;
  const when = figures.logged_at ? `Last trained ${new Date(1000 * figures.logged_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}` : "Not yet training";
  const engine = figures.engine === "sim" ? "the built-in engine" : "StarCraft II";
  setText(byId("status"), isReachable ? `${isLive ? "Training" : when}, on ${engine}` : "The server cannot be reached, so these figures may be old");
  byId("status").classList.toggle("live", isLive);
}

function showTotals() {
  const { players, learners, frames, games, mixtures, league } = figures;
  const [leader, share] = mixtures.length > 1 ? mixtures.at(-1).shares.reduce((best, one) => (one[1] > best[1] ? one : best)) : [];
  const speeds = league.frames_per_s?.y.slice(-5);
  const totals = [
    ["Frames", compact(frames)],
    speeds && ["Frames a second", thousands(speeds.reduce((a, b) => a + b) / speeds.length)],
    ["Games", thousands(games)],
    ["Learners", learners.filter(({ retired }) => !retired).length],
    ["Frozen players", players.length],
    share && [`Leads the mixture, with ${percent(share)}`, players[leader].name],
  ];
  byId("totals").replaceChildren(...totals.filter(Boolean).map(([name, value]) => element("div", element("dt.muted", name), element("dd.number.clip", value))));
}

const showPayoff = () => drawPayoff(figures, order, isServed);
const showArmies = () => drawArmies(figures, ...(armyGroups().get(byId("whose").value) ?? [[], []]));
const showTraining = () => drawTraining(figures, byId("measure").value);

function show() {
  document.title = figures.run;
  setText(byId("run"), figures.run);
  showStatus();
  showTotals();
  offer(byId("whose"), [...armyGroups().keys()]);
  offer(byId("measure"), otherMeasures(figures));
  for (const select of document.querySelectorAll("select")) select.hidden = !select.length;
  return Promise.all([drawLineage(figures), showPayoff(), drawRatings(figures), drawNash(figures), showArmies(), showTraining()]);
}

async function follow(before) {
  const answer = document.hidden ? undefined : await fetch("figures").catch(() => null);
  const bytes = answer?.ok ? new Uint8Array(await answer.arrayBuffer()) : before;
  setTimeout(follow, POLL_MS, bytes);
  if (bytes && !(bytes.length === before?.length && bytes.every((byte, at) => byte === before[at]))) {
    figures = await decode(new Blob([bytes]));
    await show();
  }
  if (answer !== undefined) showStatus(Boolean(answer?.ok));
}

byId("replays").hidden = !isServed;
byId("roles").append(...Object.values(ROLES).slice(1).map(({ label, sign, colour }) => element("span", { style: `color: ${colour}` }, `${sign} ${label}`)));
byId("whose").addEventListener("change", showArmies);
byId("measure").addEventListener("change", showTraining);
for (const button of byId("order").children) {
  button.addEventListener("click", () => {
    order = button.value;
    for (const other of byId("order").children) other.ariaPressed = other === button;
    showPayoff();
  });
}
await show();
document.body.dataset.ready = "";
if (isServed) setTimeout(follow, POLL_MS);
