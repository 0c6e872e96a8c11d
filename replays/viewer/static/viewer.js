import { Camera } from "camera";
import { bindControls, showControls } from "controls";
import { embeddedData } from "data";
import { LOOPS_PER_SECOND, byId, clamp, clock, element, setText } from "dom";
import { Game } from "game";
import { Graphs } from "graphs";
import { Ground } from "ground";
import { SidePanel, describeUnit } from "panels";
import { Scene } from "scene";

const PANEL_PERIOD_MS = 120; // Text that changes faster cannot be read.
const SHORT_GAME_LOOPS = 75 * LOOPS_PER_SECOND;

class Viewer {
  loop = 0;
  fog = null;
  isPlaying = !matchMedia("(prefers-reduced-motion)").matches;
  showsMind = true;
  showsNames = true;
  pointer = null;
  #isRequested = false;
  #drawnAt = null;
  #panelsAt = 0;

  constructor(game) {
    const seek = (loop) => this.seek(loop);
    const ground = new Ground(game);
    this.game = game;
    this.speed = game.lastLoop < SHORT_GAME_LOOPS ? 1 : 4;
    this.hasFog = game.engine !== "tracker";
    this.camera = new Camera(game, ground.bounds);
    this.scene = new Scene(byId("map"), game, ground, this.camera);
    this.panels = [0, 1].map((side) => new SidePanel(game, side, byId(`score${side}`), byId(`panel${side}`), seek));
    this.graphs = new Graphs(game, byId("graphs"), byId("fights"), seek);
    this.#introduce();
    this.#readAddress();
    bindControls(this);
    new ResizeObserver(([{ contentRect }]) => {
      this.size = [contentRect.width, contentRect.height];
      this.#draw(true);
      document.body.dataset.ready = "";
      this.invalidate();
    }).observe(byId("stage"));
  }

  seek(loop) {
    this.loop = clamp(loop, 0, this.game.lastLoop);
    this.invalidate();
  }

  togglePlay() {
    if (this.loop >= this.game.lastLoop) this.loop = 0;
    this.isPlaying = !this.isPlaying;
  }

  invalidate() {
    if (!this.#isRequested) requestAnimationFrame((now) => this.#tick(now));
    this.#isRequested = true;
  }

  // One frame of a video, drawn at once.
  still(loop, speed, fog) {
    document.body.classList.add("film");
    Object.assign(this, { loop, speed, fog: this.hasFog ? fog : null, isPlaying: false });
    this.size = [byId("stage").clientWidth, byId("stage").clientHeight];
    setText(byId("pace"), `${Number(speed.toPrecision(speed < 1 ? 2 : 3)).toFixed(speed < 3 ? 1 : 0)}× speed`);
    this.#draw(true);
  }

  #introduce() {
    const { players, map, lacks, list_url: listUrl, lastLoop } = this.game;
    const winner = players.findIndex((player) => player.result === "Win");
    document.title = `${players[0].name} vs ${players[1].name}`;
    setText(byId("map-name"), map);
    setText(byId("length"), clock(lastLoop));
    players.forEach((player, side) => setText(document.querySelector(`[data-key="${side + 1}"]`), player.name.split(/[:/]/).at(-1)));
    byId("fog").hidden = !this.hasFog;
    byId("back").hidden = !listUrl;
    if (listUrl) byId("back").href = listUrl;
    byId("notice").hidden = !lacks.length;
    byId("notice").prepend(element("p", lacks.join(" ").split("`").map((part, index) => (index % 2 ? element("code", part) : part))));
    const ending = players[0].result === "Tie" ? "Draw" : "The replay ends";
    byId("result").append(...(winner < 0 ? [ending] : [element(`b.side${winner}`, players[winner].name), " wins"]));
  }

  // `#t=4:30&fog=1` opens paused at that moment.
  #readAddress() {
    const wishes = new URLSearchParams(location.hash.slice(1));
    const seconds = wishes.get("t")?.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
    if (Number.isFinite(seconds)) [this.loop, this.isPlaying] = [clamp(seconds * LOOPS_PER_SECOND, 0, this.game.lastLoop), false];
    if (this.hasFog && ["1", "2"].includes(wishes.get("fog"))) this.fog = wishes.get("fog") - 1;
  }

  #tick(now) {
    this.#isRequested = false;
    if (this.isPlaying) {
      // A tab that was hidden takes up where it left off.
      const seconds = Math.min((now - (this.#drawnAt ?? now)) / 1000, 0.25);
      this.seek(this.loop + seconds * this.speed * LOOPS_PER_SECOND);
      this.isPlaying = this.loop < this.game.lastLoop;
    }
    this.#drawnAt = this.isPlaying ? now : null;
    const isPanelsTurn = !this.isPlaying || now - this.#panelsAt >= PANEL_PERIOD_MS;
    if (isPanelsTurn) this.#panelsAt = now;
    if (this.size) this.#draw(isPanelsTurn);
  }

  #draw(withPanels) {
    const units = this.game.unitsAt(this.loop);
    this.camera.update(this.loop, ...this.size);
    this.scene.draw(units, this);
    this.#showHovered();
    if (!withPanels) return;
    for (const panel of this.panels) panel.update(this.loop, units);
    this.graphs.update(this.loop);
    showControls(this);
    setText(byId("clock"), clock(this.loop));
    setText(byId("time"), clock(this.loop));
    byId("result").hidden = this.loop < this.game.lastLoop;
  }

  #showHovered() {
    const [unit, tip] = [this.pointer && this.scene.unitAt(...this.pointer), byId("tip")];
    if (unit?.id !== this.hovered) this.invalidate();
    this.hovered = unit?.id;
    tip.hidden = !unit;
    if (!unit) return;
    tip.replaceChildren(...describeUnit(this.game, unit));
    const [x, y] = this.pointer.map((at, axis) => (at > this.size[axis] / 2 ? `calc(${at - 14}px - 100%)` : `${at + 14}px`));
    tip.style.translate = `${x} ${y}`;
  }
}

window.viewer = new Viewer(new Game(await embeddedData()));
