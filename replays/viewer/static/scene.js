// The map at one moment. A picture depends on the moment and the settings alone, so scrubbing is exact.
import { LOOPS_PER_SECOND, clamp, mix } from "dom";
import { NEUTRAL, countUpTo } from "game";
import { FONT, INK, PAINTS, TAU, drawGlyph, isBuilding, isCreature, radiusOf } from "glyphs";
import { VOID } from "ground";

const LEAST_RADIUS_PIXELS = 3;
const NAMES_FROM_PIXELS_PER_TILE = 13;
const SCORCH_LOOPS = 25 * LOOPS_PER_SECOND;

export class Scene {
  constructor(canvas, game, ground, camera) {
    Object.assign(this, { canvas, game, ground, camera });
    this.context = canvas.getContext("2d", { alpha: false });
    this.placed = [];
    // The minimap takes a corner in which neither side starts.
    const home = [...game.unitsAt(0).values()].find((unit) => unit.owner === 0);
    this.isMinimapOnTop = home?.x < camera.whole[0] === home?.y < camera.whole[1];
  }

  draw(units, { loop, speed, fog, showsMind, showsNames, hovered }) {
    const { context, camera, ground, game } = this;
    const frame = game.frameAt(loop);
    const shown = game.shownTo(fog, units);
    // Flashes last longer in game time at a higher speed, or they would fall between two pictures.
    const pace = Math.max(speed / 3, 1);
    this.#clear();
    this.#place(shown);
    this.#inTiles(() => {
      ground.drawTerrain(context);
      ground.drawCreep(context, frame);
      if (fog !== null) ground.drawFog(context, shown, fog);
    });
    const deaths = this.#recentDeaths(loop, fog);
    deaths.forEach((death) => this.#drawScorch(death));
    this.#drawEffects(frame, loop);
    const orders = [0, 1].filter((side) => showsMind && fog !== 1 - side).map((side) => this.#order(side, loop, pace, shown));
    for (const unit of this.placed) this.#drawUnit(unit);
    for (const unit of this.placed) this.#drawShot(unit, shown.get(unit.target), loop / pace);
    deaths.forEach((death) => this.#drawBlast(death, pace));
    for (const unit of this.placed) this.#drawBars(unit);
    orders.forEach((order) => order && this.#drawOrder(order));
    if (showsNames && camera.scale >= NAMES_FROM_PIXELS_PER_TILE) this.#drawNames();
    if (shown.has(hovered)) this.#drawHover(shown.get(hovered));
    if (camera.isCloseUp) this.#drawMinimap(shown);
  }

  unitAt(x, y) {
    const reach = (unit) => Math.hypot(unit.pixelX - x, unit.pixelY - y) / (unit.radius + 4);
    return this.placed.reduce((best, unit) => (reach(unit) <= (best ? reach(best) : 1) ? unit : best), null);
  }

  #clear() {
    const { canvas, context, camera } = this;
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.lineCap = "round";
    context.fillStyle = VOID;
    context.fillRect(0, 0, camera.width, camera.height);
  }

  #inTiles(draw) {
    const { context, camera } = this;
    context.save();
    context.transform(camera.scale, 0, 0, -camera.scale, ...camera.toPixels({ x: 0, y: 0 }));
    draw();
    context.restore();
  }

  // Those in view, from the bottom layer to the top.
  #place(shown) {
    const { camera, game } = this;
    const layer = (unit) => (unit.flags & game.flags.FLYING ? 3 : unit.owner === NEUTRAL ? 0 : unit.type.is_structure ? 1 : 2);
    for (const unit of shown.values()) {
      [unit.pixelX, unit.pixelY] = camera.toPixels(unit);
      unit.radius = Math.max(radiusOf(unit.type) * camera.scale, unit.type.kind === "army" ? LEAST_RADIUS_PIXELS : 2);
      const victim = shown.get(unit.target);
      if (victim) unit.heading = Math.atan2(victim.y - unit.y, victim.x - unit.x);
    }
    const isInView = ({ pixelX, pixelY, radius }) =>
      Math.abs(pixelX - camera.width / 2) < camera.width / 2 + 2 * radius && Math.abs(pixelY - camera.height / 2) < camera.height / 2 + 2 * radius;
    this.placed = [...shown.values()].filter(isInView).sort((a, b) => layer(a) - layer(b));
  }

  #ring(x, y, radius, stroke, width, alpha = 1) {
    const { context } = this;
    Object.assign(context, { strokeStyle: stroke, lineWidth: width, globalAlpha: alpha });
    context.beginPath();
    context.arc(x, y, radius, 0, TAU);
    context.stroke();
    context.globalAlpha = 1;
  }

  #disc(x, y, radius, fill, alpha) {
    const { context } = this;
    Object.assign(context, { fillStyle: fill, globalAlpha: alpha });
    context.beginPath();
    context.arc(x, y, radius, 0, TAU);
    context.fill();
    context.globalAlpha = 1;
  }

  #line(fromX, fromY, toX, toY, stroke, width, alpha = 1) {
    const { context } = this;
    Object.assign(context, { strokeStyle: stroke, lineWidth: width, globalAlpha: alpha });
    context.beginPath();
    context.moveTo(fromX, fromY);
    context.lineTo(toX, toY);
    context.stroke();
    context.globalAlpha = 1;
  }

  #drawUnit(unit) {
    const { context, game: { flags } } = this;
    const { type, owner, pixelX, pixelY, radius, progress } = unit;
    const isFaint = unit.isMemory || unit.flags & flags.CLOAKED || (progress < 1 && !isBuilding(type));
    const isHollow = unit.flags & (flags.BURROWED | flags.HALLUCINATED);
    const heading = isCreature(type) || unit.target ? unit.heading : undefined;
    context.globalAlpha = isFaint || type.name === "ForceField" ? 0.5 : 1;
    drawGlyph(context, type, owner, pixelX, pixelY, radius, { heading, progress, isHollow, isFlying: unit.flags & flags.FLYING });
    context.globalAlpha = 1;
    if (unit.flags & flags.HALLUCINATED) this.#ring(pixelX, pixelY, radius * 1.4, PAINTS[owner].light, 1, 0.4);
  }

  #drawShot(unit, victim, time) {
    if (!victim) return;
    const { light, main } = PAINTS[unit.owner];
    const phase = (time / 13 + unit.id * 0.618) % 1;
    const [dx, dy] = [victim.pixelX - unit.pixelX, victim.pixelY - unit.pixelY];
    const distance = Math.hypot(dx, dy) || 1;
    const at = (pixels) => [unit.pixelX + (dx * pixels) / distance, unit.pixelY + (dy * pixels) / distance];
    const [near, far] = [unit.radius, Math.max(distance - 0.7 * victim.radius, unit.radius)];
    const width = clamp(unit.radius / 5, 1, 3);
    if (far - near > this.camera.scale) {
      this.#line(...at(near), ...at(far), main, 1, 0.22);
      this.#line(...at(mix(near, far, Math.max(phase - 0.25, 0))), ...at(mix(near, far, phase)), light, width);
    }
    if (phase < 0.35) this.#disc(...at(far), width * (1 + 4 * phase), "#fff", 1 - phase / 0.35);
  }

  #recentDeaths(loop, fog) {
    const { deaths, types } = this.game;
    const recent = [];
    for (let row = countUpTo(deaths.loop, loop - SCORCH_LOOPS); deaths.loop[row] <= loop; row++) {
      if (deaths.owner[row] === 1 - fog && fog !== null && !((deaths.seen_by[row] >> fog) & 1)) continue;
      const [x, y] = this.camera.toPixels({ x: deaths.x[row], y: deaths.y[row] });
      const radius = Math.max(radiusOf(types[deaths.type[row]]) * this.camera.scale, LEAST_RADIUS_PIXELS);
      if (deaths.value[row]) recent.push({ x, y, radius, row, age: loop - deaths.loop[row], paint: PAINTS[deaths.owner[row]] });
    }
    return recent;
  }

  #drawScorch({ x, y, radius, age, paint }) {
    const [fade, arm] = [1 - age / SCORCH_LOOPS, Math.min(radius * 0.45, 7)];
    this.#disc(x, y, radius, INK, 0.3 * fade);
    for (const slope of [arm, -arm]) this.#line(x - arm, y - slope, x + arm, y + slope, paint.main, 1.3, 0.55 * fade);
  }

  #drawBlast({ x, y, radius, row, age, paint }, pace) {
    const share = age / (20 * pace);
    if (share >= 1) return;
    const spread = radius * 0.6 + (radius * 0.7 + 7) * Math.sqrt(share);
    this.#disc(x, y, radius * (1 - share), "#fff", 1 - share);
    this.#ring(x, y, spread, paint.main, 2.5 * (1 - share) + 0.5, 1 - share);
    for (let spark = 0; spark < 6; spark++) {
      const angle = row + (spark * TAU) / 6;
      this.#disc(x + 1.35 * spread * Math.cos(angle), y + 1.35 * spread * Math.sin(angle), 1.3, paint.light, 1 - share);
    }
  }

  #drawEffects(frame, loop) {
    const { effects, effect_types: names, position_scale: scale } = this.game;
    for (let row = countUpTo(effects.frame, frame - 1); effects.frame[row] === frame; row++) {
      const [x, y] = this.camera.toPixels({ x: effects.x[row] / scale, y: effects.y[row] / scale });
      const radius = Math.max(effects.radius[row] / scale, 0.3) * this.camera.scale;
      const { main, light } = PAINTS[effects.owner[row]];
      const harms = /Storm|Lances|Nuke|Bile|Lurker/.test(names[effects.type[row]]);
      this.#disc(x, y, radius, main, harms ? 0.3 : 0.08);
      this.#ring(x, y, radius, harms ? light : main, 1, 0.6);
      if (harms) this.#ring(x, y, radius * ((loop / 12) % 1), light, 1.5, 0.7);
    }
  }

  #drawBars(unit) {
    const { context } = this;
    if (unit.owner === NEUTRAL) return;
    const span = clamp(unit.radius * 1.4, 7, 56);
    const thickness = this.camera.scale < 12 ? 1.5 : 2;
    const bar = (top, share, fill, width) => {
      context.fillStyle = "rgb(9 12 18 / 0.6)";
      context.fillRect(unit.pixelX - width / 2 - 0.5, top - 0.5, width + 1, thickness + 1);
      context.fillStyle = fill;
      context.fillRect(unit.pixelX - width / 2, top, width * share, thickness);
    };
    const hasShields = unit.type.shields > 0 && this.game.engine !== "tracker";
    const whole = unit.progress < 1 ? unit.progress - 0.05 : 0.99; // Health grows with construction.
    if (unit.health < whole || (hasShields && unit.shields < whole)) {
      const top = unit.pixelY - unit.radius - thickness - 2;
      bar(top, unit.health, unit.health < 0.35 ? "#ff6b5e" : "#f2f5fa", span);
      if (hasShields && unit.shields > 0.02) bar(top - thickness - 1, unit.shields, "#a99bff", span);
    }
    if (!unit.making) return;
    bar(unit.pixelY + unit.radius * (isBuilding(unit.type) ? 0.55 : 1.3), unit.makingProgress, PAINTS[unit.owner].main, Math.max(0.9 * unit.radius, 6));
  }

  #order(side, loop, pace, shown) {
    const life = 30 * pace;
    const decision = this.game.decisionAt(side, loop, life);
    if (!decision || loop - decision.loop > life) return null;
    const selected = Array.from(decision.selected, (id) => shown.get(id)).filter(Boolean);
    return selected.length ? { side, selected, aim: shown.get(decision.target) ?? decision.point, share: (loop - decision.loop) / life } : null;
  }

  #drawOrder({ side, selected, aim, share }) {
    const { context } = this;
    const [{ light }, alpha] = [PAINTS[side], Math.min(2.5 * (1 - share), 1)];
    for (const unit of selected) this.#ring(unit.pixelX, unit.pixelY, unit.radius * 1.25 + 2, light, 1, 0.6 * alpha);
    if (!aim) return;
    const [x, y] = this.camera.toPixels(aim);
    const centre = ["pixelX", "pixelY"].map((axis) => selected.reduce((sum, unit) => sum + unit[axis], 0) / selected.length);
    context.setLineDash([2, 6]);
    this.#line(...centre, x, y, light, 1.5, 0.75 * alpha);
    context.setLineDash([]);
    const radius = 7 + 8 * Math.max(1 - 5 * share, 0);
    this.#ring(x, y, radius, light, 1.5, alpha);
    for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
      this.#line(x + dx * (radius - 3), y + dy * (radius - 3), x + dx * (radius + 4), y + dy * (radius + 4), light, 1.5, alpha);
    }
  }

  // Of each type and side, the first unit with room beside it carries the name.
  #drawNames() {
    const { context } = this;
    const [named, boxes] = [new Set(), []];
    Object.assign(context, { font: `500 11px ${FONT}`, textAlign: "center", textBaseline: "middle" });
    const soldiers = this.placed.filter((unit) => unit.type.kind === "army");
    for (const unit of soldiers) {
      const key = `${unit.owner} ${unit.type.name}`;
      if (named.has(key)) continue;
      const [x, half] = [unit.pixelX, context.measureText(unit.type.label).width / 2 + 4];
      const isFree = (y) =>
        !boxes.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 15) &&
        !soldiers.some((other) => Math.abs(other.pixelX - x) < half + other.radius / 2 && Math.abs(other.pixelY - y) < 6 + other.radius);
      const y = [1, -1].map((side) => unit.pixelY + side * (unit.radius * 1.2 + 12)).find(isFree);
      if (y === undefined) continue;
      named.add(key);
      boxes.push({ x, y, half });
      context.fillStyle = "rgb(9 12 18 / 0.72)";
      context.beginPath();
      context.roundRect(x - half, y - 7.5, 2 * half, 15, 4);
      context.fill();
      context.fillStyle = PAINTS[unit.owner].main;
      context.fillText(unit.type.label, x, y + 0.5);
    }
  }

  #drawHover({ pixelX, pixelY, radius, type }) {
    this.#ring(pixelX, pixelY, radius * 1.3 + 3, "#fff", 1.5);
    if (type.reach > 1) this.#ring(pixelX, pixelY, (type.reach + type.radius) * this.camera.scale, "#fff", 1, 0.25);
  }

  #drawMinimap(shown) {
    const { context, camera, ground } = this;
    const [left, bottom, right, top] = ground.bounds;
    const scale = (0.2 * camera.height) / Math.max(top - bottom, right - left);
    context.save();
    context.transform(scale, 0, 0, -scale, 14 - left * scale, this.isMinimapOnTop ? 14 + top * scale : camera.height - 14 + bottom * scale);
    const margin = 4 / scale;
    const frame = new Path2D();
    frame.roundRect(left - margin, bottom - margin, right - left + 2 * margin, top - bottom + 2 * margin, margin);
    context.clip(frame);
    context.fillStyle = VOID;
    context.fill(frame);
    ground.drawTerrain(context);
    for (const unit of shown.values()) {
      if (unit.owner === NEUTRAL) continue;
      const side = Math.max(2 * radiusOf(unit.type), 2 / scale);
      context.fillStyle = PAINTS[unit.owner].main;
      context.fillRect(unit.x - side / 2, unit.y - side / 2, side, side);
    }
    const [width, height] = [camera.width / camera.scale, camera.height / camera.scale];
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 1 / scale });
    context.strokeRect(camera.x - width / 2, camera.y - height / 2, width, height);
    Object.assign(context, { strokeStyle: "#3b4a63", lineWidth: 2 / scale });
    context.stroke(frame);
    context.restore();
  }
}
