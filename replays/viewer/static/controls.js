// Buttons, keys and the mouse.
import { LOOPS_PER_SECOND, byId, clamp, element } from "dom";

const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32, 64];
const PAN_PIXELS = 60;

// Rows of [what the help shows, what it does, an action for each key].
function keyTable(viewer) {
  const { camera, game } = viewer;
  const skip = (seconds) => (event) => viewer.seek(viewer.loop + seconds * LOOPS_PER_SECOND * (event.shiftKey ? 6 : 1));
  const step = (frames) => () => {
    viewer.isPlaying = false;
    viewer.seek(game.frames.loop[clamp(game.frameAt(viewer.loop) + frames, 0, game.frames.loop.length - 1)]);
  };
  const shift = (places) => () => (viewer.speed = SPEEDS[clamp(SPEEDS.indexOf(viewer.speed) + places, 0, SPEEDS.length - 1)]);
  const starts = game.fights.map((fight) => fight.first_loop);
  const pan = (right, down) => () => camera.pan(right * PAN_PIXELS, down * PAN_PIXELS);
  const fog = (side) => () => (viewer.fog = viewer.hasFog ? side : null);
  return [
    ["Space", "Play or pause", { " ": () => viewer.togglePlay() }],
    ["← →", "Back or on 5 seconds; 30 with Shift", { arrowleft: skip(-5), arrowright: skip(5) }],
    [", .", "Back or on one frame", { ",": step(-1), ".": step(1) }],
    ["[ ]", "Previous or next fight", {
      "[": () => viewer.seek(starts.findLast((loop) => loop < viewer.loop - LOOPS_PER_SECOND * viewer.speed) ?? 0),
      "]": () => viewer.seek(starts.find((loop) => loop > viewer.loop) ?? viewer.loop),
    }],
    ["Home End", "Start or end", { home: () => viewer.seek(0), end: () => viewer.seek(game.lastLoop) }],
    ["↑ ↓", "Faster or slower", { arrowup: shift(1), arrowdown: shift(-1) }],
    ["+ −", "Zoom, as the wheel does", { "+": () => camera.zoom(1.3), "=": () => camera.zoom(1.3), "-": () => camera.zoom(1 / 1.3) }],
    ["W A S D", "Pan, as dragging does", { w: pan(0, -1), a: pan(-1, 0), s: pan(0, 1), d: pan(1, 0) }],
    ["Z", "The whole map", { z: () => camera.showWhole() }],
    ["F", "Follow the fights", { f: () => (camera.follows ? camera.showWhole() : (camera.follows = true)) }],
    ["1 2 0", "Either player's fog, or none", { 1: fog(0), 2: fog(1), 0: fog(null) }],
    ["O", "Orders: who was selected, and the aim", { o: () => (viewer.showsMind = !viewer.showsMind) }],
    ["N", "Units' names", { n: () => (viewer.showsNames = !viewer.showsNames) }],
    ["?", "This help", { "?": () => byId("help").togglePopover() }],
  ];
}

function bindKeys(viewer) {
  const table = keyTable(viewer);
  const actions = new Map(table.flatMap(([, , keys]) => Object.entries(keys)));
  byId("help").append(element("dl", table.flatMap(([keys, meaning]) => [element("dt", keys.split(" ").map((key) => element("kbd", key))), element("dd", meaning)])));
  const act = (key, event) => {
    actions.get(key)(event);
    viewer.invalidate();
  };
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!actions.has(key) || event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
    event.preventDefault();
    act(key, event);
  });
  for (const button of document.querySelectorAll("button[data-key]")) {
    button.addEventListener("click", (event) => act(button.dataset.key, event));
  }
}

function bindMouse(viewer, canvas) {
  const on = (name, handle) => canvas.addEventListener(name, (event) => {
    handle(event);
    viewer.invalidate();
  }, { passive: false });
  on("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  on("pointermove", (event) => {
    const [before, now] = [viewer.pointer, [event.offsetX, event.offsetY]];
    if (before && canvas.hasPointerCapture(event.pointerId)) viewer.camera.pan(before[0] - now[0], before[1] - now[1]);
    viewer.pointer = now;
  });
  on("pointerleave", () => (viewer.pointer = null));
  on("dblclick", () => viewer.camera.showWhole());
  on("wheel", (event) => {
    event.preventDefault();
    viewer.camera.zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -150, 150) / 400), event.offsetX, event.offsetY);
  });
}

export function bindControls(viewer) {
  bindKeys(viewer);
  bindMouse(viewer, byId("map"));
  byId("speed").append(...SPEEDS.map((speed) => element("option", { value: speed }, `${speed}×`)));
  byId("speed").addEventListener("change", (event) => (viewer.speed = Number(event.target.value)));
  byId("scrubber").max = viewer.game.lastLoop;
  byId("scrubber").addEventListener("input", (event) => viewer.seek(Number(event.target.value)));
  byId("notice").querySelector("button").addEventListener("click", () => (byId("notice").hidden = true));
}

export function showControls(viewer) {
  const pressed = {
    0: viewer.fog === null, 1: viewer.fog === 0, 2: viewer.fog === 1,
    f: viewer.camera.follows, o: viewer.showsMind, n: viewer.showsNames,
  };
  for (const key in pressed) document.querySelector(`button[data-key="${key}"]`).ariaPressed = pressed[key];
  byId("play").ariaLabel = viewer.isPlaying ? "Pause" : "Play";
  byId("speed").value = viewer.speed;
  byId("scrubber").value = viewer.loop;
  byId("scrubber").style.setProperty("--played", `${(100 * viewer.loop) / viewer.game.lastLoop}%`);
}
