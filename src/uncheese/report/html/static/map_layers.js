// What every picture of a map has: a mark for each run, and the rules over them.

// In the order of Mark in atlas.py.
const MARKS = [
  { name: "miss", symbol: "cross", radius: 1.5 },
  { name: "no-result", symbol: "square", radius: 1.7 },
  { name: "hit", symbol: "circle", radius: 1.7 },
];
const SWEET_SPOT = { kind: "Area", colour: "#f5b700", label: "sweet spot" };
const BADGE_RADIUS = 10;
const FEW_RUNS = 400; // they get larger marks

function covers(spans, value) {
  return spans.some(([low, high]) => low <= value && value <= high);
}

function holdsRun(map, rule, run) {
  return rule.narrowed.every((column) => covers(rule.spans[column], map.columns[column].values[run]));
}

/** `spots` has each run's pixels, or null for one that is not shown. */
function drawRuns(map, spots, isWanted = () => true) {
  const zoom = spots.filter(Boolean).length < FEW_RUNS ? 1.6 : 1;
  return MARKS.map(({ name, symbol, radius }, mark) => {
    const points = spots.filter((spot, run) => spot && map.marks[run] === mark && isWanted(run));
    return svg("path", { class: `runs-${name}`, d: symbolPath(symbol, radius * zoom, points) });
  });
}

/** The highest point, and of those the leftmost (side -1) or rightmost (side 1). */
function topCorner(points, side) {
  const cost = ([x, y]) => y - 0.01 * side * x;
  return points.reduce((best, point) => (cost(point) < cost(best) ? point : best));
}

/** Beside the outline, which may be smaller than the badge. */
function drawBadge(number, outline) {
  const [x, y] = topCorner(outline.points, -1);
  const inside = (pixel) => Math.max(pixel, BADGE_RADIUS + 1);
  const transform = `translate(${inside(x - 4)} ${inside(y - 6)})`;
  return svg("g", { class: "badge", transform }, svg("circle", { r: BADGE_RADIUS }), svg("text", {}, number));
}

class MapLayers {
  /** `outlinesOf` gives a rule's shapes in pixels: none if it does not hold here. */
  constructor(picture, map, spots, outlinesOf) {
    Object.assign(this, { picture, map, spots });
    this.litRuns = svg("g", { class: "lit-runs" });
    // One wash for all rules, so that it is no darker where they overlap.
    const [wash, leads, regions] = [svg("g", { class: "wash" }), svg("g"), new Map()];
    map.rules.forEach((rule, index) => {
      const outlines = outlinesOf(rule);
      if (!outlines.length) return;
      const drawn = svg("g", { class: "rule", "data-rule": index }, ...outlines.map((each) => drawShape(each)));
      if (!rule.isLead) wash.append(...outlines.map((each) => drawShape(each)));
      if (rule.isLead) {
        drawn.classList.add("lead");
        leads.append(drawn);
      } else if (regions.has(rule.region)) {
        regions.get(rule.region).prepend(drawn);
      } else {
        const label = `Watch a run from sweet spot ${rule.region + 1}`;
        const button = { role: "button", tabindex: 0, "aria-label": label, "data-region": rule.region };
        regions.set(rule.region, svg("g", button, drawn, drawBadge(rule.region + 1, outlines[0])));
      }
    });
    const allRuns = svg("g", { class: "all-runs" }, ...drawRuns(map, spots));
    picture.append(wash, allRuns, leads, ...regions.values(), this.litRuns);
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
