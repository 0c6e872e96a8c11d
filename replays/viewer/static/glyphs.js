// Drawing one unit, on the map or as an icon. Coordinates here are pixels.
import { colour, element, mix } from "dom";
import { BUILDINGS, PLATES, SHAPES, baseName } from "shapes";

export const TAU = 2 * Math.PI;
export const FONT = getComputedStyle(document.documentElement).fontFamily;
export const INK = "#090c12";

export function blend(from, to, share) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(mix(channel(from, at), channel(to, at), share)))})`;
}

export const PAINTS = [colour("side0"), colour("side1"), "#7c8594"].map((main) => ({
  main, light: blend(main, "#ffffff", 0.78), dark: blend(main, INK, 0.68),
}));

// Through the midpoints of a polygon's edges.
export function traceRounded(path, points) {
  const middle = (index) => [0, 1].map((axis) => (points.at(index - 1)[axis] + points[index % points.length][axis]) / 2);
  path.moveTo(...middle(0));
  points.forEach((point, index) => path.quadraticCurveTo(...point, ...middle(index + 1)));
}

function tracePart(path, part) {
  const points = part.replace(/^[o~]/, "").split(" ").map((point) => point.split(",").map(Number));
  const mirrored = points.map(([x, y, radius]) => [x, -y, radius]).reverse();
  if (part[0] === "o") {
    for (const [x, y, radius] of points[0][1] ? [...points, ...mirrored] : points) {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, TAU);
    }
    return;
  }
  for (const outline of points[0][1] ? [points, mirrored] : [[...points, ...mirrored.slice(1, -1)]]) {
    // All parts wind one way, or their overlaps would be holes.
    const area = outline.reduce((sum, [x, y], index) => sum + outline.at(index - 1)[0] * y - outline.at(index - 1)[1] * x, 0);
    const wound = outline.map(([x, y]) => [x, y]);
    if (area < 0) wound.reverse();
    if (part[0] === "~") traceRounded(path, wound);
    else wound.forEach((point, index) => (index ? path.lineTo(...point) : path.moveTo(...point)));
    path.closePath();
  }
}

function trace(shape) {
  const path = new Path2D();
  for (const part of shape.split(";")) if (part) tracePart(path, part.trim());
  return path;
}

const CRYSTALS = trace("-3,0 -4,3 1,4 5,0; -3,3.5 -4,8 0,9 3,6");
const looks = new Map();

function findLook(type) {
  const name = baseName(type.name);
  if (type.kind === "mineral") return { draw: drawMineral };
  if (type.kind === "geyser") return { draw: drawGeyser };
  if (Object.hasOwn(BUILDINGS, name)) {
    const sign = BUILDINGS[name];
    const plate = trace(PLATES[type.race] ?? PLATES.Terran);
    return { draw: drawBuilding, plate, ...(Array.isArray(sign) ? { emblem: trace(sign[0]) } : { text: sign }) };
  }
  if (!type.race && /Rock|Debris|Destructible|Tower/.test(name)) return { draw: drawRock };
  const [body, mark] = Object.hasOwn(SHAPES, name) ? SHAPES[name] : ["o0,0,6", ""];
  return { draw: drawCreature, body: trace(body), mark: trace(mark) };
}

function lookOf(type) {
  if (!looks.has(type)) looks.set(type, findLook(type));
  return looks.get(type);
}

// In tiles, as drawn.
export function radiusOf(type) {
  const { draw } = lookOf(type);
  if (draw === drawCreature) return Math.max(type.radius, 0.3) * (type.radius < 0.5 ? 1.15 : 1);
  if (draw === drawRock) return /Unbuildable|Tower/.test(type.name) ? 1 : /4x4|2x2/.test(type.name) ? 1.8 : 2.6;
  return type.footprint ? type.footprint / 2 - 0.08 : Math.max(type.radius * 0.9, 0.8);
}

export const isBuilding = (type) => lookOf(type).draw === drawBuilding;
export const isCreature = (type) => lookOf(type).draw === drawCreature;

function drawCreature(context, look, paint, size, { heading = Math.PI / 2, isFlying, isHollow }) {
  if (isFlying) {
    context.save();
    context.translate(5, 7);
    context.rotate(-heading);
    context.fillStyle = "rgb(0 0 0 / 0.38)";
    context.fill(look.body);
    context.restore();
  }
  context.rotate(-heading);
  context.lineWidth = 2.4 / size;
  context.strokeStyle = isHollow ? paint.main : INK;
  context.stroke(look.body);
  context.fillStyle = isHollow ? paint.dark : paint.main;
  context.fill(look.body);
  context.fillStyle = isHollow ? paint.main : paint.light;
  context.fill(look.mark);
}

function drawBuilding(context, look, paint, size, { progress = 1, isFlying, heading = Math.PI / 2 }) {
  if (isFlying) {
    context.translate(2.5, 3.5);
    context.fillStyle = "rgb(0 0 0 / 0.45)";
    context.fill(look.plate);
    context.translate(-2.5, -3.5);
  }
  context.fillStyle = paint.dark;
  if (progress < 1) {
    context.save();
    context.clip(look.plate);
    context.fillRect(-12, 10 - 20 * progress, 24, 24);
    context.restore();
    context.setLineDash([3 / size, 2.5 / size]);
  } else context.fill(look.plate);
  context.lineWidth = Math.min(1.6 / size, 1.5);
  context.strokeStyle = paint.main;
  context.stroke(look.plate);
  context.fillStyle = progress < 1 ? paint.main : paint.light;
  if (look.emblem) {
    context.rotate(-heading);
    context.fill(look.emblem);
    return;
  }
  // Lettering is set in pixels, since a browser will not scale a tiny font up cleanly.
  const letters = size * 20 < 17 ? look.text[0] : look.text;
  const pixels = Math.min(size * (letters.length < 3 ? 11 : 30 / Math.max(letters.length, 4)), 9 + size * 2.2);
  context.scale(1 / size, 1 / size);
  context.font = `600 ${Math.round(pixels * 2) / 2}px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(letters, 0, 0.5);
}

function drawMineral(context, look, paint, size, { type }) {
  context.rotate(-Math.PI / 2);
  context.lineWidth = 1.5 / size;
  context.strokeStyle = INK;
  context.stroke(CRYSTALS);
  context.fillStyle = type.name.includes("Rich") ? "#e6d9a3" : "#a5b8cc";
  context.fill(CRYSTALS);
}

function drawGeyser(context) {
  for (const [radius, fill] of [[8, "#1c2a2d"], [5, "#17594c"], [2.6, "#35c79a"]]) {
    context.beginPath();
    context.arc(0, 0, radius, 0, TAU);
    context.fillStyle = fill;
    context.fill();
  }
}

const BOULDERS = new Path2D("M-9-2-6-8 0-9 1-3-4 0ZM3-8 8-6 10 0 4 1 2-3ZM-9 1-3 2 1-1 3 3 0 9-7 7ZM5 3 9 2 7 8 2 9Z");

function drawRock(context) {
  context.fillStyle = "#4d5769";
  context.fill(BOULDERS);
}

// `state` may hold heading, progress, isFlying and isHollow.
export function drawGlyph(context, type, owner, x, y, radius, state) {
  const look = lookOf(type);
  const size = radius / 10;
  context.save();
  context.translate(x, y);
  context.scale(size, size);
  context.lineJoin = "round";
  look.draw(context, look, PAINTS[owner], size, { type, ...state });
  context.restore();
}

const ICON_PIXELS = 28;
const ARROW = trace("8,0 0,7 0,3 -7,3 -7,0");

// An upgrade has no name among the types, and is shown as an arrow.
export function icon(product, owner) {
  const ratio = 2 * Math.ceil(devicePixelRatio);
  const canvas = element("canvas.icon", { width: ICON_PIXELS * ratio, height: ICON_PIXELS * ratio });
  const context = canvas.getContext("2d");
  const middle = ICON_PIXELS / 2;
  context.scale(ratio, ratio);
  if (product?.name) {
    const state = { isHollow: product.name.includes("Burrowed"), isFlying: product.is_flying && isBuilding(product) };
    drawGlyph(context, product, owner, middle, middle, isCreature(product) ? 9.5 : 12, state);
  } else {
    context.transform(0, -1, 1, 0, middle, middle);
    context.fillStyle = PAINTS[owner].main;
    context.fill(ARROW);
  }
  return canvas;
}
