import { embeddedData } from "data";
import { byId, clock, element, setText, thousands } from "dom";

const PAGE_ROWS = 200;
const BADGES = new Map([["Win", "won"], ["Tie", "draw"]]);

const { title, games } = await embeddedData();
const texts = games.map(({ file, map = "", players = [] }) =>
  [file, map, ...players.flatMap(({ name, race, units }) => [name, race, ...units])].join(" ").toLowerCase(),
);
let shown = PAGE_ROWS;

function playerCell(player, side) {
  if (!player) return element("td");
  const badge = BADGES.has(player.result) && element("span.result", BADGES.get(player.result));
  return element("td", element(`div.player.side${side}`, element("b.clip", { title: player.name }, player.name), element("span.muted", player.race), badge));
}

function row(game) {
  const cells = game.error
    ? [element("td.muted", { colspan: 4 }, game.error)]
    : [...[0, 1].map((side) => playerCell(game.players[side], side)), element("td.clip", game.map), element("td.number", clock(game.loops))];
  const node = element("tr", cells, element("td.clip.muted", element("a", { href: game.url, title: game.file }, game.file)));
  node.addEventListener("click", (event) => event.target.closest("a") || location.assign(game.url));
  return node;
}

function show() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const found = games.filter((_, index) => words.every((word) => texts[index].includes(word)));
  const total = `${thousands(games.length)} ${games.length === 1 ? "game" : "games"}`;
  setText(byId("count"), found.length < games.length ? `${thousands(found.length)} of ${total}` : total);
  byId("games").replaceChildren(...found.slice(0, shown).map(row));
  byId("more").hidden = found.length <= shown;
}

document.title = title;
setText(byId("title"), title);
byId("search").addEventListener("input", show);
byId("more").addEventListener("click", () => {
  shown += PAGE_ROWS;
  show();
});
addEventListener("pageshow", show); // Going back restores the search box without an event of its own.
show();
document.body.dataset.ready = "";
