// Works out where a map's rules hold on a picture of two columns.
// A cell's share is the part of the other parameters' range for which they hold there.

const TRIES = 260_000; // points for one picture
const EVEN_DRAWS = 24;
const MOST_RULES_DRAWN_IN = 24; // so that a rule shows though it holds for little of what is hidden
const FINEST = 240; // cells along an axis
const SLICE = 0.1; // of a range, to either side of a slider

function seededRandom(seed = 1) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

function axisEnds({ low, high, step }) {
  return [low - (step ?? 0) / 2, high + (step ?? 0) / 2];
}

/** The value of a column that lies this share of the way between two ends. */
function valueBetween({ low, step }, [from, to], share) {
  const value = from + share * (to - from);
  return step ? low + Math.round((value - low) / step) * step : value;
}

function holdsAt({ bounds, picks, sums = [] }, point) {
  for (const [index, low, high] of bounds) if (!(low <= point[index] && point[index] <= high)) return false;
  for (const [terms, weights, low, high] of sums) {
    const sum = terms.reduce((total, index, at) => total + weights[at] * point[index], 0);
    const slack = 1e-12 * Math.abs(sum); // whole steps may add up to a hair past an end
    if (sum < low - slack || sum > high + slack) return false;
  }
  return picks.every(([first, slots, wanted]) => {
    for (let slot = 0; slot < slots; slot++) if (wanted.includes(point[first + slot])) return true;
    return false;
  });
}

/** Whether a point lies at the sliders. A number may be off by this share of its range. */
function isAtSliders(columns, fixed, point, reach = SLICE) {
  for (const [index, value] of fixed) {
    const { low, high, choices, pick } = columns[index];
    const own = point.slice(index, index + (pick ?? 1));
    if (!own.some((each) => Math.abs(each - value) <= (choices ? 0 : reach * (high - low)))) return false;
  }
  return true;
}

/** Draws the hidden parameters: mostly evenly, and once inside each rule, with weights to match. */
class HiddenDraws {
  constructor(map, axes, fixed) {
    Object.assign(this, { columns: map.columns, fixed, random: seededRandom() });
    const isHidden = (index) => !axes.includes(index) && (!fixed.has(index) || this.columns[index].pick);
    this.hidden = map.relevant.filter(isHidden);
    const hulls = this.hidden.length ? map.rules.slice(0, MOST_RULES_DRAWN_IN) : [];
    this.hulls = hulls.map((rule) => this.hullOf(rule)).filter((hull) => 0 < hull.share && hull.share < 0.2);
    this.even = this.hidden.length ? EVEN_DRAWS : 1;
    this.count = this.even + this.hulls.length;
    // A Latin hypercube, so that each hidden range is covered evenly by so few draws.
    this.orders = this.hidden.map(() =>
      Array.from({ length: this.even }, (_, turn) => [this.random(), turn]).sort(([a], [b]) => a - b).map(([, turn]) => turn),
    );
  }

  hullOf(rule) {
    const isOwn = ([index]) => this.hidden.includes(index) && !this.columns[index].pick;
    const [bounds, picks] = [rule.bounds.filter(isOwn), rule.picks.filter(isOwn)];
    const widthOf = (index) => axisEnds(this.columns[index]).reduce((low, high) => high - low);
    const shares = [
      ...bounds.map(([index, low, high]) => (high - low) / widthOf(index)),
      ...picks.map(([index, , wanted]) => wanted.length / widthOf(index)),
    ];
    return { bounds, picks, share: shares.reduce((a, b) => a * b, 1) };
  }

  /** Sets the hidden columns of a point, and returns its weight. */
  draw(turn, point) {
    const hull = this.hulls[turn - this.even];
    this.hidden.forEach((index, place) => {
      const column = this.columns[index];
      const share = hull ? this.random() : (this.orders[place][turn] + this.random()) / this.even;
      const ends = hull?.bounds.find(([own]) => own === index)?.slice(1) ?? axisEnds(column);
      const wanted = hull?.picks.find(([own]) => own === index)?.[2];
      if (column.pick) point.set(this.loadout(column, this.fixed.get(index)), index);
      else point[index] = wanted ? wanted[Math.floor(share * wanted.length)] : valueBetween(column, ends, share);
    });
    const inside = this.hulls.filter((each) => holdsAt(each, point));
    return 1 / inside.reduce((density, each) => density + 1 / each.share, this.even);
  }

  loadout({ pick, choices }, held) {
    const picks = new Set(held === undefined ? [] : [held]);
    while (picks.size < pick) picks.add(Math.floor(this.random() * choices.length));
    return [...picks].sort((a, b) => a - b);
  }
}

class Paint {
  /** `axes` are two columns, of which the second may be past the last. `fixed` has the sliders. */
  constructor(map, axes, fixed) {
    this.map = map;
    const shown = axes.map((index) => map.columns[index] ?? { low: 0, high: 0, step: 1 });
    // A feature cannot be set, so points are drawn at random and fall where they may.
    const isScattered = shown.some((column) => column.derived);
    const draws = new HiddenDraws(map, isScattered ? [] : axes, fixed);
    const finest = Math.min(Math.sqrt(TRIES / (isScattered ? 100 : draws.count)), FINEST);
    this.ends = shown.map(axisEnds);
    this.size = shown.map(({ step }, axis) => {
      const count = step ? (this.ends[axis][1] - this.ends[axis][0]) / step : Infinity;
      return Math.round(count <= FINEST ? count : finest);
    });
    this.cells = this.size[0] * this.size[1];
    this.weights = new Map(); // for each cell: of all points, and of those in each rule and part
    this.tally = this.tallier(fixed);
    const point = new Float64Array(map.columns.length + 1);
    for (const [index, value] of fixed) point[index] = value;
    if (isScattered) this.scatter(draws, axes, point);
    else this.sweep(draws, axes, shown, point);
  }

  sweep(draws, axes, shown, point) {
    const values = shown.map((column, axis) =>
      Array.from({ length: this.size[axis] }, (_, at) => valueBetween(column, this.ends[axis], (at + 0.5) / this.size[axis])),
    );
    for (let turn = 0; turn < draws.count; turn++) {
      const weight = draws.draw(turn, point);
      for (let cell = 0; cell < this.cells; cell++) {
        point[axes[0]] = values[0][cell % this.size[0]];
        point[axes[1]] = values[1][Math.floor(cell / this.size[0])];
        this.tally(point, weight, () => cell);
      }
    }
  }

  scatter(draws, axes, point) {
    const cellOf = () => this.cellAt(axes.map((index) => point[index]));
    for (let tried = 0; tried < TRIES; tried++) {
      if (tried % draws.count === 0) for (const order of draws.orders) order.sort(() => draws.random() - 0.5);
      this.tally(point, draws.draw(tried % draws.count, point), cellOf);
    }
  }

  /** Returns the function that completes a point, and counts it in its cell. */
  tallier(fixed) {
    const { columns, formulas, rules, doubts } = this.map;
    const compiled = (tree) => (tree ? compileFormula(tree, columns) : () => NaN);
    const [features, isExcluded] = [formulas.features.map(compiled), compiled(formulas.exclude)];
    const first = columns.length - features.length;
    const onFeatures = new Map([...fixed].filter(([index]) => index >= first));
    const all = this.layer("all");
    const layers = rules.map((rule, index) => {
      const names = [`rule ${index}`, rule.side, ...(rule.side === "proved" ? [`region ${rule.region}`] : [])];
      return names.map((name) => this.layer(name));
    });
    const counted = [];
    return (point, weight, cellOf) => {
      for (let at = 0; at < features.length; at++) point[first + at] = features[at](point);
      const cell = cellOf();
      if (cell < 0 || isTrue(isExcluded(point)) || !isAtSliders(columns, onFeatures, point)) return;
      all[cell] += weight;
      counted.length = 0;
      let isDoubted;
      rules.forEach((rule, index) => {
        if (!holdsAt(rule, point)) return;
        const isClaim = rule.side === "proved" || rule.side === "summary";
        if (isClaim && (isDoubted ??= doubts.some((doubt) => holdsAt(doubt, point)))) return;
        for (const layer of layers[index]) if (!counted.includes(layer)) counted.push(layer);
      });
      for (const layer of counted) layer[cell] += weight;
    };
  }

  layer(name) {
    if (!this.weights.has(name)) this.weights.set(name, new Float32Array(this.cells));
    return this.weights.get(name);
  }

  /** For each cell, the share of what is hidden for which a layer holds. */
  shares(name) {
    const all = this.layer("all");
    return this.layer(name).map((weight, cell) => weight / all[cell] || 0);
  }

  cellAt(values) {
    const [x, y] = values.map((value, axis) => Math.floor(linear(this.ends[axis], [0, this.size[axis]])(value)));
    return x >= 0 && x < this.size[0] && y >= 0 && y < this.size[1] ? x + y * this.size[0] : -1;
  }

  /** The values at a place in the grid, which is counted in cells. */
  valuesAt(place) {
    return place.map((at, axis) => linear([0, this.size[axis]], this.ends[axis])(at));
  }

  /** A picture with a pixel for each cell. `colourOf` gives its red, green, blue and opacity. */
  picture(colourOf) {
    const [width, height] = this.size;
    const [canvas, pixels] = [html("canvas", { width, height }), new ImageData(width, height)];
    for (let cell = 0; cell < this.cells; cell++) pixels.data.set(colourOf(cell), 4 * cell);
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    return { url: canvas.toDataURL(), extent: [...this.ends[0], this.ends[1][1], this.ends[1][0]] };
  }

  /** The edges between the cells that pass a test and those that do not, as pairs of points. */
  outline(passes) {
    const [width, height] = this.size;
    const isIn = (x, y) => x >= 0 && x < width && y >= 0 && y < height && passes(x + y * width);
    const edges = [];
    for (let y = 0; y <= height; y++)
      for (let x = 0; x <= width; x++) {
        if (isIn(x, y) !== isIn(x - 1, y)) edges.push([[x, y], [x, y + 1]]);
        if (isIn(x, y) !== isIn(x, y - 1)) edges.push([[x, y], [x + 1, y]]);
      }
    return edges.map((edge) => edge.map((place) => this.valuesAt(place)));
  }
}
