// What every picture of a map has: a mark for each run, and the rules over them.

// In the order of Dot in map_figure.py.
const MARKS = [
  { name: "miss", symbol: "cross", radius: 1.5 },
  { name: "no-result", symbol: "square", radius: 1.7 },
  { name: "hit", symbol: "circle", radius: 1.7 },
];
const SWEET_SPOT = { kind: "Area", colour: "#f5b700", label: "sweet spot" };
const BADGE_RADIUS = 10;
const CELL = 6; // pixels
const FEW_RUNS = 400; // they get larger marks

function covers(spans, value) {
  return spans.some(([low, high]) => low <= value && value <= high);
}

function holdsRun(map, rule, run) {
  return rule.narrowed.every((column) =>
    covers(rule.spans[column], map.columns[column].values[run]),
  );
}

/** `spots` has each run's pixels, or null for one that is not shown. */
function drawRuns(map, spots, isWanted = () => true) {
  const zoom = spots.filter(Boolean).length < FEW_RUNS ? 1.6 : 1;
  // One run for each small cell, or the marks drawn last would hide the others in a crowd.
  const byCell = new Map();
  spots.forEach((spot, run) => {
    if (spot && isWanted(run))
      byCell.set(String(spot.map((pixel) => Math.round(pixel / CELL))), run);
  });
  return MARKS.map(({ name, symbol, radius }, mark) => {
    const points = [...byCell.values()]
      .filter((run) => map.marks[run] === mark)
      .map((run) => spots[run]);
    return svg("path", { class: `runs-${name}`, d: symbolPath(symbol, radius * zoom, points) });
  });
}

/** The highest point, and of those the leftmost (side -1) or rightmost (side 1). */
function topCorner(points, side) {
  const cost = ([x, y]) => y - 0.01 * side * x;
  return points.reduce((best, point) => (cost(point) < cost(best) ? point : best));
}

/** Beside the outline, which may be smaller than the badge. */
function drawBadge(number, points) {
  const [x, y] = topCorner(points, -1);
  const inside = (pixel) => Math.max(pixel, BADGE_RADIUS + 1);
  const transform = `translate(${inside(x - 4)} ${inside(y - 6)})`;
  return svg(
    "g",
    { class: "badge", transform },
    svg("circle", { r: BADGE_RADIUS }),
    svg("text", {}, number),
  );
}

/** All rules as one shape: the fills cover every edge but the outermost. */
function drawWash(outlines) {
  const draw = () => outlines.map((outline) => drawShape(outline));
  return svg("g", { class: "wash" }, svg("g", { class: "edges" }, ...draw()), ...draw());
}

function drawRule({ index, isLead, outlines }) {
  const shapes = outlines.map((outline) => drawShape(outline));
  return svg("g", { class: isLead ? "rule lead" : "rule", "data-rule": index }, ...shapes);
}

function drawRegion(rules) {
  const { region } = rules[0];
  const label = `Watch a run from sweet spot ${region + 1}`;
  const button = { role: "button", tabindex: 0, "aria-label": label, "data-region": region };
  const badge = drawBadge(
    region + 1,
    rules.flatMap((rule) => rule.outlines[0].points),
  );
  return svg("g", button, ...rules.map(drawRule).reverse(), badge);
}

class MapLayers {
  /** `outlinesOf` gives a rule's shapes in pixels: none if it does not hold here. */
  constructor(picture, map, spots, outlinesOf) {
    Object.assign(this, { picture, map, spots });
    this.litRuns = svg("g", { class: "lit-runs" });
    const rules = map.rules
      .map((rule, index) => ({ ...rule, index, outlines: outlinesOf(rule) }))
      .filter((rule) => rule.outlines.length);
    const proven = rules.filter((rule) => !rule.isLead);
    const regions = [...new Set(proven.map((rule) => rule.region))];
    picture.append(
      drawWash(proven.flatMap((rule) => rule.outlines)),
      svg("g", { class: "all-runs" }, ...drawRuns(map, spots)),
      ...rules.filter((rule) => rule.isLead).map(drawRule),
      ...regions.map((region) => drawRegion(proven.filter((rule) => rule.region === region))),
      this.litRuns,
    );
  }

  /** Brings out the runs that lie in these rules, in every column and not only those on show. */
  light(rules) {
    const isInside = (run) => rules.some((rule) => holdsRun(this.map, rule, run));
    this.picture.classList.toggle("has-lit", rules.length > 0);
    this.litRuns.replaceChildren(...drawRuns(this.map, this.spots, isInside));
  }
}

function mapLegend(map, outlines) {
  const entries = legendOf(outlines);
  for (const entry of entries) entry.firstChild.classList.add("rule");
  if (map.rules.some((rule) => rule.isLead)) {
    const [lead] = legendOf([{ ...SWEET_SPOT, label: "lead" }]);
    lead.firstChild.classList.add("rule", "lead");
    entries.push(lead);
  }
  const marks = map.markNames.map(([mark, label]) => {
    const d = symbolPath(MARKS[mark].symbol, 3, SWATCH_POINTS.Marker);
    return legendEntry(label, svg("path", { class: `runs-${MARKS[mark].name}`, d }));
  });
  return [...entries, ...marks];
}
