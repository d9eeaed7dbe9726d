// Ties a map's picture to its list of rules, and its regions to their replays.

function wireLighting(section, explorer) {
  const items = [...section.querySelectorAll(".rules li")];
  let lit = null;
  const light = (element) => {
    const { rule, region } = element?.closest("[data-rule], [data-region]")?.dataset ?? {};
    const name = rule ? `rule ${rule}` : region ? `region ${region}` : null;
    if (name === lit) return;
    for (const item of items) item.classList.toggle("lit", item.dataset.rule === rule);
    explorer.layers?.light((lit = name));
  };
  for (const type of ["pointerover", "focusin"]) section.addEventListener(type, (event) => light(event.target));
  section.addEventListener("focusout", () => light(null));
  section.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light(null));
  // On a phone the picture is not beside the rules.
  for (const item of items)
    item.addEventListener("click", () => {
      light(item);
      explorer.part(".stage").scrollIntoView({ block: "nearest" });
    });
}

/** Returns the function that opens a card's dialog at one of its runs. */
function wireDialogs(article, playerIn) {
  const watch = (card, run = 0) => {
    const dialog = card.querySelector("dialog");
    dialog.showModal();
    const player = playerIn(dialog);
    dialog.addEventListener("close", () => player?.pause(), { once: true });
    player?.choose(run);
    player?.part(".play").focus();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player?.play();
  };
  for (const button of article.querySelectorAll(".watch"))
    button.addEventListener("click", () => watch(button.closest(".region, tr")));
  for (const dialog of article.querySelectorAll("dialog"))
    dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  return watch;
}

function wireWatching(article, explorer, watch) {
  const [cards, stage] = [article.querySelectorAll(".region"), explorer.part(".stage")];
  const settings = article.querySelectorAll(".settings tr:has(.watch)");
  const under = ({ clientX, clientY }) => {
    const { left, top } = stage.firstChild.getBoundingClientRect();
    return explorer.layers.under([clientX - left, clientY - top]);
  };
  const onRegion = (event) => {
    const badge = event.target.closest("[data-region], [data-setting]");
    const found = badge ? badge.dataset : event.key ? null : under(event);
    if (!found || (event.key && event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    watch(found.setting ? settings[found.setting] : cards[found.region], found.run);
  };
  for (const type of ["click", "keydown"]) stage.addEventListener(type, onRegion);
  stage.addEventListener("pointermove", (event) => stage.classList.toggle("over", !!under(event)));
}

function wireMap(article, data, playerIn) {
  const watch = wireDialogs(article, playerIn);
  if (!data.map) return;
  const explorer = new Explorer(article.querySelector(".explorer"), data);
  if (data.map.isDiff) return;
  wireLighting(article, explorer);
  wireWatching(article, explorer, watch);
}
