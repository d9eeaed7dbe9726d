// What every picture of a map has: the paint of its rules, a mark for each run, and its badges.

// In the order of Dot in map_figure.py.
const MARKS = [
  { name: "miss", symbol: "cross", radius: 1.8 },
  { name: "no-result", symbol: "square", radius: 1.7 },
  { name: "hit", symbol: "circle", radius: 1.8 },
];
const [SWEET, FELL, ROSE] = [[245, 183, 0], [96, 165, 250], [220, 38, 38]];
const FULL_PAINT = 230; // the opacity where a rule holds whatever is hidden
const BADGE_RADIUS = 10;
const CELL = 8; // pixels
const FEW_RUNS = 400; // they get larger marks

/** `spots` has each run's pixels, or null for one that is not shown. */
function drawRuns(map, spots, isWanted = () => true) {
  const zoom = spots.filter(Boolean).length < FEW_RUNS ? 1.5 : 1;
  // One run for each small cell, or the marks drawn last would hide the others in a crowd.
  const byCell = new Map();
  spots.forEach((spot, run) => {
    if (spot && isWanted(run)) byCell.set(String(spot.map((pixel) => Math.round(pixel / CELL))), run);
  });
  return MARKS.map(({ name, symbol, radius }, mark) => {
    const points = [...byCell.values()].filter((run) => map.marks[run] === mark).map((run) => spots[run]);
    return svg("path", { class: `runs-${name}`, d: symbolPath(symbol, radius * zoom, points) });
  });
}

/** The place nearest to a spot, along a spiral, where a badge fits in the picture and hides no other. */
function freePlace([x, y], taken, size) {
  for (let turn = 0; turn < 1000; turn++) {
    const [reach, angle] = [4 * Math.sqrt(turn), 2.4 * turn];
    const place = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    const fits = place.every((at, axis) => BADGE_RADIUS < at && at < size[axis] - BADGE_RADIUS);
    if (fits && taken.every(([a, b]) => Math.hypot(a - place[0], b - place[1]) > 2 * BADGE_RADIUS + 2)) return place;
  }
  return [x, y];
}

/** Each badge has a `text`, a `spot` and `attributes`. One that had to give way points to its spot. */
function drawBadges(badges, picture) {
  const [size, places] = [[picture.width, picture.height].map((length) => length.baseVal.value), []];
  for (const { spot } of badges) places.push(freePlace(spot, places, size));
  const pointers = badges.map(({ spot }, at) => svg("path", { class: "pointer", d: `M${pointList([spot, places[at]])}` }));
  const drawn = badges.map(({ text, attributes }, at) => {
    const button = { role: "button", tabindex: 0, transform: `translate(${places[at]})`, ...attributes };
    return svg("g", button, svg("circle", { r: BADGE_RADIUS }), svg("text", {}, text));
  });
  return [...pointers, ...drawn];
}

/** Where a rule has areas of several kinds, each kind is named, as colour alone would not do. */
function drawOutlines(shapes) {
  const labels = new Set(shapes.map((shape) => shape.label).filter(Boolean));
  return shapes.flatMap((shape) => {
    const [x, y] = shape.points.reduce((a, b) => (b[0] - b[1] > a[0] - a[1] ? b : a));
    const name = svg("text", { class: "area-name", x: x + 4, y: y - 3 }, shape.label);
    return [drawShape(shape), ...(labels.size > 1 ? [name] : [])];
  });
}

class MapLayers {
  /**
   * `scene` has `paint`, which may be null, and `toPixels` for its values; `spotOf` for a whole
   * point; `spots` for the runs and `settingSpots` for the recommended settings; and `outlinesOf`,
   * for the shapes that the game's view gives a rule.
   */
  constructor(picture, map, scene) {
    Object.assign(this, { picture, map, ...scene });
    this.wash = svg("g", { class: "wash" });
    this.lit = svg("g", { class: "lit-runs" });
    picture.append(this.wash, svg("g", { class: "all-runs" }, ...drawRuns(map, this.spots)), this.lit);
    picture.append(...drawBadges([...this.settingBadges(), ...this.regionBadges()], picture));
    this.light(null);
  }

  /** Shows one layer of the paint alone, with the runs in it, or with null, all. */
  light(name) {
    const { map, paint } = this;
    const rules = map.rules.filter((rule, index) => [`rule ${index}`, `region ${rule.region}`].includes(name));
    const isInside = (run) => rules.some((rule) => holdsAt(rule, map.runs[run]));
    const outlined = rules.length === 1 ? rules : paint ? [] : map.rules;
    const outlines = outlined.flatMap(this.outlinesOf);
    this.picture.classList.toggle("has-lit", name !== null);
    this.wash.replaceChildren(...(paint ? this.drawPaint(name) : []), svg("g", { class: "rule" }, ...drawOutlines(outlines)));
    this.lit.replaceChildren(...(name ? drawRuns(map, this.spots, isInside) : []));
  }

  drawPaint(name) {
    const { paint } = this;
    const [shares, leads] = [paint.shares(name ?? "proved"), paint.shares("lead")];
    const image = paint.picture(this.map.isDiff ? this.colourOfChange() : (cell) => [...SWEET, FULL_PAINT * shares[cell]]);
    const edge = (kind, passes) => {
      const d = paint.outline(passes).map((ends) => `M${pointList(ends.map(this.toPixels))}`);
      return svg("path", { class: kind, d: d.join("") });
    };
    const painted = drawBackground(image, this.toPixels);
    painted.classList.add("paint");
    return [
      painted,
      edge("somewhere", (cell) => shares[cell] > 0),
      edge("mostly", (cell) => shares[cell] >= 0.5),
      ...(name ? [] : [edge("lead", (cell) => leads[cell] > 0 && !shares[cell])]),
    ];
  }

  /** Only what runs show to have changed has a colour. A cell with both kinds takes the larger. */
  colourOfChange() {
    const [fell, rose] = ["fell", "rose"].map((name) => this.paint.shares(name));
    return (cell) => [...(rose[cell] > fell[cell] ? ROSE : FELL), FULL_PAINT * Math.max(rose[cell], fell[cell])];
  }

  regions() {
    return [...new Set(this.map.rules.filter((rule) => rule.side === "proved").map((rule) => rule.region))];
  }

  settingBadges() {
    return this.settingSpots.flatMap((spot, index) => {
      const text = String.fromCharCode(65 + index);
      const attributes = { class: "badge setting", "aria-label": `Setting ${text}`, "data-setting": index };
      return spot ? [{ text, spot, attributes }] : [];
    });
  }

  /** A region's badge stands at the top of its deepest paint. */
  regionBadges() {
    return (this.map.isDiff || !this.paint ? [] : this.regions()).flatMap((region) => {
      const shares = this.paint.shares(`region ${region}`);
      const deepest = shares.reduce((a, b) => Math.max(a, b));
      const [width] = this.paint.size;
      const spots = [...shares.keys()]
        .filter((cell) => shares[cell] > 0.6 * deepest)
        .map((cell) => this.toPixels(this.paint.valuesAt([(cell % width) + 0.5, Math.floor(cell / width) + 0.5])));
      if (!spots.length) return [];
      const [x, y] = spots.reduce((a, b) => (b[1] + 0.2 * b[0] < a[1] + 0.2 * a[0] ? b : a));
      const label = `Watch a run from ${this.map.noun} ${region + 1}`;
      const attributes = { class: "badge", "aria-label": label, "data-region": region };
      return [{ text: region + 1, spot: [x - 6, y - 8], attributes }];
    });
  }

  /** The region whose paint lies under a pixel, and its recorded run that is nearest. */
  under(pixel) {
    if (!this.paint) return null;
    const corners = [0, 1].map((end) => this.toPixels(this.paint.ends.map((ends) => ends[end])));
    const values = this.paint.ends.map((ends, axis) => linear(corners.map((corner) => corner[axis]), ends)(pixel[axis]));
    const cell = this.paint.cellAt(values);
    const weightOf = (region) => this.paint.layer(`region ${region}`)[cell] ?? 0;
    const [region] = this.regions().filter(weightOf).sort((a, b) => weightOf(b) - weightOf(a));
    if (region === undefined) return null;
    const gaps = this.map.recorded[region].map((point) => Math.hypot(...this.spotOf(point).map((at, axis) => at - pixel[axis])));
    return { region, run: Math.max(gaps.indexOf(Math.min(...gaps)), 0) };
  }
}

function mapLegend(map, isPartial) {
  const swatch = ([red, green, blue], share) =>
    svg("rect", { x: 1, y: 2, width: 18, height: 12, fill: `rgb(${red} ${green} ${blue} / ${0.9 * share})` });
  const line = (kind) => svg("g", { class: "wash" }, svg("path", { class: kind, d: "M1,2h18v12h-18z" }));
  const has = (side) => map.rules.some((rule) => rule.side === side);
  const entries = [];
  if (has("fell")) entries.push([`the ${map.measure} fell`, swatch(FELL, 1)]);
  if (has("rose")) entries.push([`the ${map.measure} rose`, swatch(ROSE, 1)]);
  if (has("proved")) {
    entries.push(map.isDiff ? [`${map.verdict} now`, line("mostly")] : [map.verdict, swatch(SWEET, 1)]);
    if (isPartial && !map.isDiff) entries.push(["for half of the other settings", swatch(SWEET, 0.5)]);
    if (isPartial) entries.push(["for a few of the other settings", line("somewhere")]);
  }
  if (has("lead")) entries.push(["lead", line("lead")]);
  for (const [mark, label] of map.markNames) {
    const d = symbolPath(MARKS[mark].symbol, 3, SWATCH_POINTS.Marker);
    entries.push([label, svg("path", { class: `runs-${MARKS[mark].name}`, d })]);
  }
  return entries.map((entry) => legendEntry(...entry));
}
