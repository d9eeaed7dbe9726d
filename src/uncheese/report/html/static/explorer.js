// A map in the game's own view, or over any two columns. Sliders set the others, for both.

const FEW_STEPS = 40; // runs on so few steps are spread out, or they would hide one another
const NOTCH = 0.01; // of a slider. A setting is fair only where it is, so it shows no further off.
const NO_AXIS = { name: "", low: 0, high: 0, step: 1, choices: [""] }; // for a map of one column
const PROOF = {
  map: "Each rule is proved on average, so single setups in the paint may fall short.",
  diff: "Colour marks only the parts that runs show to have changed, each on average.",
};

/** The same for a run at each redraw, so that marks keep still. */
function scatterOf(column, run, salt) {
  const isCoarse = column.step && (column.high - column.low) / column.step < FEW_STEPS;
  const scatter = (Math.abs(Math.sin(run * 12.9898 + salt * 78.233) * 43758.5453) % 1) - 0.5;
  return isCoarse ? 0.8 * column.step * scatter : 0;
}

class Explorer {
  constructor(root, data) {
    this.part = (selector) => root.querySelector(selector);
    this.data = data;
    const { map } = data;
    this.fixed = new Map(); // a column's value, for each slider that is in use
    this.isInView = Boolean(map.view);
    this.sliders = new Map(map.sliders.map((index) => [index, this.buildControl(index)]));
    this.part(".sliders").append(...this.sliders.values());
    this.buildAxes();
    // After Back, a browser would restore the controls without telling the picture.
    for (const control of root.querySelectorAll("input, select")) control.autocomplete = "off";
    if (map.view)
      wireSwitch(this.part(".switch"), (index) => {
        this.isInView = index === 0;
        this.draw();
      });
    whenResized(this.part(".stage"), () => this.draw());
  }

  buildAxes() {
    const { columns, axes } = this.data.map;
    this.selects = ["across", "up"].map((name) => this.part(`select[name=${name}]`));
    const options = () => columns.flatMap((each, value) => (each.pick ? [] : [html("option", { value }, each.name)]));
    this.selects.forEach((select, axis) => {
      select.append(...options());
      select.value = axes[axis] ?? "";
      select.addEventListener("change", () => this.draw());
    });
    this.part(".swap").hidden = this.selects[1].parentNode.hidden = axes.length < 2;
    this.part(".swap").addEventListener("click", () => {
      const [across, up] = this.selects;
      [across.value, up.value] = [up.value, across.value];
      this.draw();
    });
  }

  buildControl(index) {
    const { name, choices, pick } = this.data.map.columns[index];
    const set = (value) => {
      if (value === null) this.fixed.delete(index);
      else this.fixed.set(index, value);
      this.draw();
    };
    if (!choices) return this.buildSlider(index, set);
    const options = choices.map((choice, value) => html("option", { value }, choice));
    const select = html("select", { "aria-label": name }, html("option", { value: "" }, "any"), ...options);
    select.addEventListener("change", () => set(select.value ? Number(select.value) : null));
    return html("div", { class: "slider" }, html("span", {}, pick ? `${name} has` : name), select);
  }

  buildSlider(index, set) {
    const { name, low, high, step } = this.data.map.columns[index];
    const range = { min: low, max: high, step: step ?? NOTCH * (high - low), value: (low + high) / 2 };
    const slider = html("input", { type: "range", ...range, "aria-label": name });
    const any = html("input", { type: "checkbox", checked: "", "aria-label": `Any ${name}` });
    const value = html("output");
    const row = html("div", { class: "slider free" }, html("span", {}, name), value);
    row.append(html("label", {}, any, " any"), slider);
    const update = () => {
      row.classList.toggle("free", any.checked);
      value.textContent = any.checked ? "" : rounded(slider.valueAsNumber);
      slider.setAttribute("aria-valuetext", value.textContent || "any");
      set(any.checked ? null : slider.valueAsNumber);
    };
    any.addEventListener("change", update);
    slider.addEventListener("input", () => {
      any.checked = false;
      update();
    });
    return row;
  }

  /** The two columns on show, of which each list offers all but the other's. */
  chosenAxes() {
    const { columns, view } = this.data.map;
    const axes = this.selects.map((select) => (select.value ? Number(select.value) : columns.length));
    this.selects.forEach((select, axis) => {
      for (const option of select.options) option.disabled = Number(option.value) === axes[1 - axis];
    });
    this.part(".axes").hidden = this.isInView;
    return this.isInView ? (view.axes ?? []) : axes;
  }

  draw() {
    const { map } = this.data;
    const axes = this.chosenAxes();
    if (!this.part(".stage").clientWidth) return;
    for (const [index, row] of this.sliders) row.hidden = axes.includes(index);
    const fixed = new Map([...this.fixed].filter(([index]) => !axes.includes(index)));
    const { picture, ...scene } = this.isInView ? this.viewScene() : this.chartScene(axes);
    const key = JSON.stringify([axes, [...fixed]]);
    if (key !== this.key) [this.key, this.paint] = [key, axes.length ? new Paint(map, axes, fixed) : null];
    const spots = map.runs.map((point, run) => (isAtSliders(map.columns, fixed, point) ? scene.spotOf(point, run) : null));
    const settingSpots = map.settings.map((point) => (isAtSliders(map.columns, fixed, point, NOTCH) ? scene.spotOf(point) : null));
    this.layers = new MapLayers(picture, map, { ...scene, paint: this.paint, spots, settingSpots });
    const hidden = map.relevant.filter((index) => !axes.includes(index) && !fixed.has(index));
    this.part(".legend").replaceChildren(...mapLegend(map, hidden.length > 0));
    this.describe(hidden, fixed.size > 0);
  }

  viewScene() {
    const { map, styles } = this.data;
    const { framing, axes, scales, places, arrows } = map.view;
    const stage = setStage(this.part(".stage"), this.data, framing, `The ${map.noun}s`);
    const toPixels = (values) => stage.toPixels(values.map((value, axis) => scales[axis][0] * value + scales[axis][1]));
    const inPixels = (shape) => ({ ...shape, points: shape.points.map(stage.toPixels) });
    const drawn = unpackShapes(arrows, styles).map((shape) => drawShape(shape, stage.toPixels));
    queueMicrotask(() => stage.picture.append(svg("g", { class: "arrows" }, ...drawn))); // on top
    const placed = (run) => (places[run] ? stage.toPixels(places[run]) : null);
    return {
      picture: stage.picture,
      toPixels,
      spotOf: (point, run) => (axes ? toPixels(axes.map((index) => point[index])) : placed(run)),
      outlinesOf: (rule) => unpackShapes(rule.shapes, styles).map(inPixels),
    };
  }

  chartScene(axes) {
    const { map, background } = this.data;
    const shown = axes.map((index) => map.columns[index] ?? NO_AXIS);
    const level = String(axes) === String(map.levelAxes) && background;
    const ends = level ? [level.extent.slice(0, 2), level.extent.slice(2)] : shown.map(axisEnds);
    const aspect = level ? level.aspect : shown[1] === NO_AXIS ? 3 : null;
    const plot = plotArea(this.part(".stage").clientWidth, shown[1], aspect);
    const x = linear(ends[0], [plot.left, plot.left + plot.width]);
    const y = linear(ends[1], [plot.top + plot.height, plot.top]);
    const toPixels = (point) => [x(point[0]), y(point[1])];
    const picture = svg("svg", {
      width: plot.left + plot.width + MARGIN.right,
      height: plot.top + plot.height + MARGIN.bottom,
      role: "group",
      "aria-label": `Runs and rules by ${shown.map((column) => column.name).filter(Boolean).join(" and ")}`,
    });
    picture.append(drawAxes(shown, ends, toPixels, plot));
    if (level) picture.append(drawBackground(level, toPixels));
    this.part(".stage").replaceChildren(picture);
    const spotOf = (point, run) =>
      toPixels(shown.map((each, axis) => (point[axes[axis]] ?? 0) + (run === undefined ? 0 : scatterOf(each, run, axis))));
    return { picture, toPixels, spotOf, outlinesOf: () => [] };
  }

  describe(hidden, isSliced) {
    const { columns, rules, undrawn, isDiff } = this.data.map;
    const { spots, settingSpots } = this.layers;
    const some = (all, words) => (isSliced && all.length ? `${all.filter(Boolean).length} of ${all.length} ${words} the sliders.` : "");
    const names = hidden.map((index) => columns[index].name);
    const rest = names.length > 6 ? `${names.length} other parameters` : names.join(", ");
    const paint = this.paint ? `Paler paint holds for less of the range of ${rest}.` : "An outline may hold for only some values of the other parameters.";
    this.part(".shown").textContent = [
      rest || !this.paint ? paint : "",
      this.paint && rules.length ? PROOF[isDiff ? "diff" : "map"] : "",
      some(spots, "runs lie near"),
      some(settingSpots, "recommended settings lie at"),
      undrawn.length ? `Rules on ${undrawn.join(", ")} cannot be painted.` : "",
    ].join(" ");
  }
}
