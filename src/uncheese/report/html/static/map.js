// Ties a map's pictures to its list of rules, and its regions to their replays.

/** Where a rule has areas of several kinds, each kind is named, as colour alone would not do. */
function nameAreas(outlines, width) {
  const labels = [...new Set(outlines.map((shape) => shape.label).filter(Boolean))];
  if (labels.length < 2) return [];
  return labels.map((label) => {
    const points = outlines.flatMap((shape) => (shape.label === label ? shape.points : []));
    const [x, y] = topCorner(points, 1);
    const anchor = x > 0.75 * width ? "end" : "start";
    return svg("text", { class: "area-name", x: x + 4, y: y - 3, "text-anchor": anchor }, label);
  });
}

/** The map in the game's own view, such as a pitch. */
class ViewPicture {
  constructor(root, data) {
    this.data = data;
    this.stage = root.querySelector(".stage");
    this.arrows = data.map.view.arrows.map((shapes) => unpackShapes(shapes, data.styles));
    this.outlines = data.map.rules.flatMap((rule) => (rule.isLead ? [] : this.shapesOf(rule)));
    const arrowKey = this.arrows
      .flat()
      .slice(-1)
      .map((arrow) => ({ ...arrow, label: "movement in one run" }));
    root
      .querySelector(".legend")
      .append(...mapLegend(data.map, this.outlines), ...legendOf(arrowKey));
    whenResized(this.stage, () => this.draw());
  }

  shapesOf(rule) {
    return unpackShapes(rule.shapes, this.data.styles);
  }

  draw() {
    const { map } = this.data;
    const { picture, toPixels } = setStage(
      this.stage,
      this.data,
      map.view.framing,
      "The sweet spots",
    );
    const inPixels = (shape) => ({ ...shape, points: shape.points.map(toPixels) });
    const spots = map.view.places.map((place) => place && toPixels(place));
    this.layers = new MapLayers(picture, map, spots, (rule) => this.shapesOf(rule).map(inPixels));
    picture.append(...nameAreas(this.outlines.map(inPixels), picture.clientWidth));
    this.arrows.forEach((shapes, region) => {
      const drawn = shapes.map((shape) => drawShape(shape, toPixels));
      picture.append(svg("g", { class: "arrows", "data-arrows": region }, ...drawn));
    });
  }
}

function wireLighting(section, map, pictures) {
  section.querySelectorAll(".rules li").forEach((item, index) => (item.dataset.rule = index));
  const rulesOf = (region) => map.rules.filter((rule) => String(rule.region) === region);
  const rulesAt = (element) => {
    const rule = element?.closest("[data-rule]");
    if (rule) return [map.rules[rule.dataset.rule]];
    return rulesOf(element?.closest("[data-region]")?.dataset.region);
  };
  const light = (element) => {
    const rules = rulesAt(element);
    for (const each of section.querySelectorAll("[data-rule]")) {
      each.classList.toggle("lit", rules.includes(map.rules[each.dataset.rule]));
    }
    for (const each of section.querySelectorAll("[data-arrows]")) {
      // The run that they show may lie in any of the region's rules.
      each.classList.toggle(
        "lit",
        rulesOf(each.dataset.arrows).every((rule) => rules.includes(rule)),
      );
    }
    for (const picture of pictures) picture.layers?.light(rules);
  };
  for (const type of ["pointerover", "focusin"])
    section.addEventListener(type, (event) => light(event.target));
  for (const type of ["pointerleave", "focusout"])
    section.addEventListener(type, () => light(null));
}

function wireWatching(section, playerIn) {
  const cards = [...section.querySelectorAll(".region")];
  const watch = (card) => {
    const dialog = card.querySelector("dialog");
    dialog.showModal();
    const player = playerIn(dialog);
    dialog.addEventListener("close", () => player?.pause(), { once: true });
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player?.play();
  };
  for (const card of cards)
    card.querySelector(".watch").addEventListener("click", () => watch(card));
  const onRegion = (event) => {
    const region = event.target.closest("[data-region]");
    if (!region || (event.key && event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    watch(cards[region.dataset.region]);
  };
  for (const type of ["click", "keydown"]) section.addEventListener(type, onRegion);
}

function wireMap(section, data, playerIn) {
  const pictures = [new Explorer(section.querySelector(".explorer"), data)];
  if (data.map.view) {
    pictures.push(new ViewPicture(section.querySelector(".in-view"), data));
    wireSwitch(section.querySelector(".switch"), (_, button) => {
      for (const panel of section.querySelectorAll(".in-view, .explorer")) {
        panel.hidden = !panel.classList.contains(button.dataset.show);
      }
    });
  }
  wireLighting(section, data.map, pictures);
  wireWatching(section, playerIn);
}
