// A map over any two of its parameters or features, with the others set by sliders.

const MARGIN = { top: 8, right: 14, bottom: 42, left: 58 };
const SLICE = 0.1; // runs are shown this share of a range to either side of a slider
const FEW_STEPS = 40; // runs on so few steps are spread out, or they would hide one another
const LONGEST_TICK_LABEL = 14;

function axisEnds({ low, high, step }) {
  return [low - (step ?? 0) / 2, high + (step ?? 0) / 2];
}

function labelOf(column, value) {
  return column.choices ? column.choices[value] : rounded(value);
}

function ticksOf(column, ends, most) {
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const rough = Math.max((high - low) / (column.choices ? 3 * most : most), column.step ?? 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / gap);
  return Array.from(
    { length: Math.floor(high / gap) - first + 1 },
    (_, index) => (first + index) * gap,
  );
}

/** The same for a run at each redraw, so that marks keep still. */
function spreadValue(column, run, salt) {
  const isCoarse = column.step && (column.high - column.low) / column.step < FEW_STEPS;
  const scatter = (Math.abs(Math.sin(run * 12.9898 + salt * 78.233) * 43758.5453) % 1) - 0.5;
  return column.values[run] + (isCoarse ? 0.8 * column.step * scatter : 0);
}

function drawAxes([across, up], [endsX, endsY], toPixels, { left, top, width, height }) {
  const text = (content, x, y, more = {}) => svg("text", { x, y, ...more }, content);
  const brief = (label, most) => (label.length > most ? `${label.slice(0, most - 1)}…` : label);
  const axes = svg("g", { class: "grid" });
  const ticksAcross = ticksOf(across, endsX, width / 60);
  for (const tick of ticksAcross) {
    const [x] = toPixels([tick, 0]);
    const label = brief(labelOf(across, tick), Math.max(width / ticksAcross.length / 7, 6));
    axes.append(svg("path", { d: `M${x},${top}v${height}` }), text(label, x, top + height + 16));
  }
  for (const tick of ticksOf(up, endsY, height / 45)) {
    const [, y] = toPixels([0, tick]);
    const label = text(brief(labelOf(up, tick), LONGEST_TICK_LABEL), left - 6, y + 4, {
      class: "up",
    });
    axes.append(svg("path", { d: `M${left},${y}h${width}` }), label);
  }
  axes.append(
    text(across.name, left + width / 2, top + height + 35, { class: "name" }),
    text(up.name, -top - height / 2, 15, { class: "name", transform: "rotate(-90)" }),
  );
  return axes;
}

class Explorer {
  constructor(root, data) {
    this.part = (selector) => root.querySelector(selector);
    this.data = data;
    const { map } = data;
    this.columns = map.columns.length > 1 ? map.columns : [...map.columns, this.runOrder()];
    this.fixed = new Map(); // a column's value, for each slider that is in use
    this.selects = [...root.querySelectorAll(".axes select")];
    this.selects.forEach((select, axis) => {
      select.append(...this.columns.map((column) => html("option", {}, column.name)));
      select.selectedIndex = map.axes[axis] ?? 1;
      select.addEventListener("change", () => this.chooseAxes(axis));
    });
    this.sliders = map.columns.map((column, index) => this.buildSlider(column, index));
    this.part(".sliders").append(...this.sliders);
    const hasRegions = map.rules.some((rule) => !rule.isLead);
    this.part(".legend").append(...mapLegend(map, hasRegions ? [SWEET_SPOT] : []));
    this.chooseAxes(0);
    whenResized(this.part(".stage"), () => this.draw());
  }

  /** A second axis for a map of one parameter. */
  runOrder() {
    const { marks } = this.data.map;
    const values = marks.map((_, run) => (100 * run) / marks.length);
    return { name: "% of the way through the study", low: 0, high: 100, values };
  }

  buildSlider(column, index) {
    const { name, low, high, step } = column;
    const range = {
      min: low,
      max: high,
      step: step ?? (high - low) / 100,
      value: (low + high) / 2,
    };
    const slider = html("input", { type: "range", ...range, "aria-label": name });
    const any = html("input", { type: "checkbox", checked: "", "aria-label": `Any ${name}` });
    const value = html("output");
    const row = html("div", { class: "slider free" }, html("span", {}, name), value);
    row.append(html("label", {}, any, " any"), slider);
    const update = () => {
      if (any.checked) this.fixed.delete(index);
      else this.fixed.set(index, slider.valueAsNumber);
      row.classList.toggle("free", any.checked);
      value.textContent = any.checked ? "" : labelOf(column, slider.valueAsNumber);
      slider.setAttribute("aria-valuetext", value.textContent || "any");
      this.draw();
    };
    any.addEventListener("change", update);
    slider.addEventListener("input", () => {
      any.checked = false;
      update();
    });
    return row;
  }

  /** Choosing the other axis's column swaps the two. */
  chooseAxes(changed) {
    const [chosen, other] = [this.selects[changed], this.selects[1 - changed]];
    if (chosen.selectedIndex === other.selectedIndex) other.selectedIndex = this.axes[changed];
    this.axes = this.selects.map((select) => select.selectedIndex);
    this.sliders.forEach((row, index) => (row.hidden = this.axes.includes(index)));
    this.draw();
  }

  draw() {
    const { map, background } = this.data;
    const stage = this.part(".stage");
    if (!stage.clientWidth) return;
    const shown = this.axes.map((index) => this.columns[index]);
    const level = String(this.axes) === String(map.levelAxes) && background;
    const ends = level ? [level.extent.slice(0, 2), level.extent.slice(2)] : shown.map(axisEnds);
    const plot = this.plotArea(shown[1], level ? level.aspect : null);
    const x = linear(ends[0], [plot.left, plot.left + plot.width]);
    const y = linear(ends[1], [plot.top + plot.height, plot.top]);
    const toPixels = (point) => [x(point[0]), y(point[1])];

    const picture = svg("svg", {
      width: plot.left + plot.width + MARGIN.right,
      height: plot.top + plot.height + MARGIN.bottom,
      role: "group",
      "aria-label": `Runs and rules by ${shown[0].name} and ${shown[1].name}`,
    });
    picture.append(drawAxes(shown, ends, toPixels, plot));
    if (level) picture.append(drawBackground(level, toPixels));
    const slices = [...this.fixed].filter(([index]) => !this.axes.includes(index));
    const spots = map.marks.map((_, run) =>
      this.isInSlices(run, slices)
        ? toPixels(shown.map((each, axis) => spreadValue(each, run, axis)))
        : null,
    );
    this.layers = new MapLayers(picture, map, spots, (rule) =>
      this.boxesOf(rule, slices, toPixels),
    );
    stage.replaceChildren(picture);
    this.describe(slices, spots.filter(Boolean).length);
  }

  plotArea(up, aspect) {
    const longest = Math.min(
      Math.max(...(up.choices ?? [""]).map((each) => each.length)),
      LONGEST_TICK_LABEL,
    );
    const left = Math.max(MARGIN.left, 30 + 7 * longest);
    const room = this.part(".stage").clientWidth - left - MARGIN.right;
    const height = Math.min(room / (aspect ?? 1), tallestPicture() - MARGIN.bottom);
    return { left, top: MARGIN.top, width: aspect ? height * aspect : room, height };
  }

  isInSlices(run, slices) {
    return slices.every(([index, value]) => {
      const { low, high, choices, values } = this.columns[index];
      return Math.abs(values[run] - value) <= (choices ? 0 : SLICE * (high - low));
    });
  }

  boxesOf(rule, slices, toPixels) {
    if (!slices.every(([index, value]) => covers(rule.spans[index], value))) return [];
    const [xs, ys] = this.axes.map((index) => rule.spans[index] ?? [axisEnds(this.columns[index])]);
    return xs.flatMap(([left, right]) =>
      ys.map(([bottom, top]) => {
        const corners = [
          [left, top],
          [right, top],
          [right, bottom],
          [left, bottom],
        ];
        return { ...SWEET_SPOT, points: corners.map(toPixels) };
      }),
    );
  }

  describe(slices, count) {
    const narrowed = new Set(
      this.data.map.rules.flatMap((rule) => (rule.isLead ? [] : rule.narrowed)),
    );
    const loose = [...narrowed].filter(
      (index) => !this.axes.includes(index) && !this.fixed.has(index),
    );
    const names = loose.map((index) => this.columns[index].name).join(", ");
    this.part(".shown").textContent = [
      slices.length ? `${count} of ${this.data.map.marks.length} runs lie near the sliders.` : "",
      names && `The boxes also depend on ${names}: move a slider to see where they hold.`,
    ].join(" ");
  }
}
