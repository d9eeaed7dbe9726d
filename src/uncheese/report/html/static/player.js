// Plays recorded runs. A position counts moments, and lies between two while things glide.

const SECONDS_A_WAY_POINT = 0.1;
const SECONDS_A_RUN = 6; // for a game that does not say how long its steps are
const LONGEST_UNTIMED_STEP = 0.6;
const MOMENTS_BEFORE_A_MARK = 5;

/** The first part of a way, up to a share of its points. */
function partOfWay(points, share) {
  const reached = share * (points.length - 1);
  const whole = Math.floor(reached);
  const [from, to] = [points[whole], points[Math.ceil(reached)]];
  const between = from.map((start, axis) => start + (to[axis] - start) * (reached - whole));
  return [...points.slice(0, whole + 1), between];
}

function sceneAt(scenes, position) {
  const [scene, next] = [scenes[Math.floor(position)], scenes[Math.ceil(position)]];
  if (scene === next) return scene;
  return scene.map((shape, place) => {
    const glides =
      scene.length === next.length && shape.kind === "Marker" && next[place].kind === "Marker";
    const way = [shape.points.at(-1), ...(glides ? next[place].points : [])];
    return shape.kind === "Marker" ? { ...shape, points: partOfWay(way, position % 1) } : shape;
  });
}

function trailsAt(scenes, position) {
  const past = [...scenes.slice(0, Math.ceil(position)), sceneAt(scenes, position)];
  const trailed = past.map((scene) => scene.filter((shape) => shape.trail));
  return trailed.at(-1).map(({ colour }, place) => {
    const points = trailed.flatMap((markers) => markers[place]?.points ?? []);
    return { kind: "Line", colour, width: 1.5, points };
  });
}

function frameUrl(base64) {
  return `data:image/${atob(base64.slice(0, 4)) === "RIF" ? "webp" : "png"};base64,${base64}`;
}

class Player {
  constructor(root, data) {
    root.append(document.getElementById("player").content.cloneNode(true));
    this.part = (selector) => root.querySelector(selector);
    this.data = data;
    this.runs = data.replays[root.dataset.replay];
    this.inputs = [...(root.closest(".finding")?.querySelectorAll("[data-until], .policy li") ?? [])];
    const buttons = this.runs.map((run) => html("button", { type: "button" }, run.label));
    this.part(".runs").append(...buttons);
    wireSwitch(this.part(".runs"), (index) => this.choose(index));
    this.wireControls();
    root.addEventListener("keydown", (event) => {
      if (event.key !== " " || event.target.matches("button, summary, select, [type=checkbox]")) return;
      event.preventDefault();
      this.toggle();
    });
    this.choose(0);
    whenResized(this.part(".stage"), () => this.setStage());
  }

  /** Only the first two runs have a button of their own. The rest are reached from the map. */
  choose(index) {
    [...this.part(".runs").children].forEach((button, own) => {
      button.setAttribute("aria-pressed", own === index);
      button.hidden = own > 1 && own !== index;
    });
    this.load(this.runs[index]);
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  wireControls() {
    const scrubber = this.part(".scrubber");
    this.part(".play").addEventListener("click", () => this.toggle());
    this.part(".framing input").addEventListener("change", ({ target }) => {
      this.wantsZoom = target.checked;
      this.setStage();
    });
    this.part(".more").addEventListener("toggle", () => this.listValues());
    scrubber.addEventListener("input", () => this.seek(scrubber.valueAsNumber));
    scrubber.addEventListener("keydown", (event) => {
      const [back, on] = [Math.ceil(this.position) - 1, Math.floor(this.position) + 1];
      const target = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      this.seek(target);
    });
  }

  /** A run opens just before its mark, or else on its last moment, where the trails tell all. */
  load(run) {
    this.pause();
    this.run = run;
    this.scenes = run.scenes?.map((scene) => unpackShapes(scene, this.data.styles));
    this.last = run.steps.length - 1;
    this.position = run.mark === null ? this.last : Math.max(run.mark - MOMENTS_BEFORE_A_MARK, 0);
    this.drawTimeline();
    this.part(".scrubber").max = this.last;
    this.part(".caption").textContent = run.caption;
    this.part(".frame").hidden = !run.frames.length;
    this.part(".stage").hidden = !this.scenes;
    this.part(".pictures").hidden = !this.scenes && !run.frames.length;
    this.part(".legend").replaceChildren(...legendOf(this.scenes?.flat() ?? []));
    this.wantsZoom ??= this.framingsBySize()[0] === run.framings?.[0];
    this.part(".framing").hidden = !(run.framings?.length > 1);
    this.part(".framing input").checked = this.wantsZoom;
    this.listValues();
    this.setStage();
  }

  /** Shows under the scrubber where the input changes, and the mark. */
  drawTimeline() {
    const { actions, mark } = this.run;
    const across = linear([0, this.last || 1], [0, 100]);
    const ticks = actions.map(([moment]) => `M${across(moment)},6v8`).join("");
    const marks = mark === null ? [] : [svg("path", { class: "mark", d: `M${across(mark)},0v20` })];
    this.part(".timeline").replaceChildren(svg("path", { d: ticks }), ...marks);
    this.part(".timeline").style.display = mark === null ? "none" : "";
  }

  framingsBySize() {
    const size = ({ extent: [left, right, bottom, top] }) =>
      Math.abs((right - left) * (top - bottom));
    return [...(this.run.framings ?? [])].sort((a, b) => size(a) - size(b));
  }

  listValues() {
    const featured = this.run.fields.filter((field) => field.featured);
    const others = this.run.fields.filter((field) => !field.featured);
    const more = this.part(".more");
    more.hidden = !others.length;
    more.firstElementChild.textContent = `${others.length} more ${others.length > 1 ? "values" : "value"}`;
    this.valueLists = [
      showValues(this.part(".featured"), featured, this.last),
      showValues(more.lastElementChild, more.open ? others : [], this.last),
    ];
    for (const moveTo of this.valueLists) moveTo(this.position);
  }

  setStage() {
    this.stage = null;
    if (this.scenes) {
      const framing = this.framingsBySize().at(this.part(".framing input").checked ? 0 : -1);
      const background = this.data.levels[this.run.level] ?? this.data.background;
      const world = { ...this.data, background };
      this.stage = setStage(this.part(".stage"), world, framing, "The run, drawn");
      this.actors = this.stage.picture.appendChild(svg("g"));
    }
    this.show(this.position);
  }

  show(position) {
    const { run } = this;
    const moment = Math.ceil(position);
    const step = `Step ${run.steps[moment]} of ${run.steps.at(-1)}`;
    this.position = this.part(".scrubber").value = position;
    this.part(".scrubber").setAttribute("aria-valuetext", step);
    this.part(".step").textContent = step;
    this.part(".action").textContent = valueAt(run.actions, moment);
    this.part(".rule").textContent = valueAt(run.rules, moment);
    this.part(".ending").textContent = position === this.last ? run.ending : "";
    this.lightInput(run.steps[moment], valueAt(run.fired, moment));
    for (const moveTo of this.valueLists) moveTo(position);
    const frame = this.data.frames[valueAt(run.frames, position)];
    if (frame && frame !== this.frame) this.part(".frame").src = frameUrl(frame);
    this.frame = frame;
    if (this.stage) {
      const shapes = [...trailsAt(this.scenes, position), ...sceneAt(this.scenes, position)];
      this.actors.replaceChildren(...shapes.map((shape) => drawShape(shape, this.stage.toPixels)));
    }
  }

  /** Lights the rule that fired, or else the input that the step belongs to. */
  lightInput(step, fired) {
    const rule = this.inputs.filter((input) => !input.dataset.until)[fired];
    const now = rule ?? (step && this.inputs.find((input) => step <= input.dataset.until));
    for (const input of this.inputs) input.classList.toggle("now-playing", input === now);
  }

  /** How long it takes to reach a moment from the one before. */
  secondsTo(moment) {
    const { steps, stepSeconds } = this.run;
    const pace = stepSeconds || Math.min(SECONDS_A_RUN / steps.at(-1), LONGEST_UNTIMED_STEP);
    const markers = this.scenes?.[moment].filter((shape) => shape.kind === "Marker") ?? [];
    const ways = markers.map((marker) => (marker.points.length - 1) * SECONDS_A_WAY_POINT);
    return Math.max((steps[moment] - steps[moment - 1]) * pace, ...ways);
  }

  play() {
    if (!this.last) return;
    if (this.position === this.last) this.show(0);
    this.isPlaying = true;
    this.part(".play").textContent = "Pause";
    let then = performance.now();
    const advance = () => {
      const now = performance.now();
      const seconds = Math.min((now - then) / 1000, 0.1) * this.part(".speed").value;
      const gain = seconds / this.secondsTo(Math.floor(this.position) + 1);
      then = now;
      this.show(Math.min(this.position + gain, this.last));
      if (this.position === this.last) this.pause();
      else this.request = requestAnimationFrame(advance);
    };
    this.request = requestAnimationFrame(advance);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.isPlaying = false;
    this.part(".play").textContent = "Play";
  }

  seek(position) {
    this.pause();
    this.show(Math.max(0, Math.min(position, this.last)));
  }
}
