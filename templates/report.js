// Hover values, sliders, the choice of model and dataset, and the place in the navigation.
// Every figure arrives computed and formatted.
"use strict";

// The views that are not shown wait outside the page, so that each id occurs once in it.
const switches = [...document.querySelectorAll(".switch")].map((element) => ({
  element,
  views: [element, ...[...element.querySelectorAll("template")].map((waiting) => waiting.content)].map((holder) =>
    holder.querySelector(".view"),
  ),
}));
const waiting = switches.flatMap(({ views }) => views.slice(1).map((view) => document.adoptNode(view)));
const everywhere = (selector) => [document, ...waiting].flatMap((root) => [...root.querySelectorAll(selector)]);

function overlay(parent, className) {
  const element = parent.appendChild(document.createElement("span"));
  element.className = className;
  element.hidden = true;
  return element;
}

// A place is x and y in percent of the picture, or x alone for a vertical line.
function moveTo(marker, place) {
  marker.hidden = !place;
  if (!place) return;
  marker.classList.toggle("upright", place.length === 1);
  Object.assign(marker.style, { left: `${place[0]}%`, top: place.length > 1 ? `${place[1]}%` : "" });
}

// The tip for a point in pixels: a dot's if one is within reach, or else the nearest on the nearest line.
function nearestTip(series, point, box, reach) {
  const pixels = ([x, y]) => [(x * box.width) / 100, (y * box.height) / 100];
  let best = { distance: Infinity };
  for (const tips of series) {
    tips.forEach((end, position) => {
      const start = tips[Math.max(position - 1, 0)];
      const [[x0, y0], [x1, y1]] = [pixels(start), pixels(end)];
      const along = ((point[0] - x0) * (x1 - x0) + (point[1] - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2);
      const share = Math.min(Math.max(along || 0, 0), 1);
      let distance = Math.hypot(x0 + share * (x1 - x0) - point[0], y0 + share * (y1 - y0) - point[1]);
      // A guide says the same all along, so it gives way to the data, and its marker can follow the pointer.
      const isGuide = tips.length > 1 && tips[0][2] === tips.at(-1)[2];
      if (isGuide) distance += reach / 2;
      if (tips.length === 1 && distance < reach) distance -= reach;
      if (distance >= best.distance) return;
      const between = [0, 1].map((axis) => start[axis] + share * (end[axis] - start[axis]));
      best = { distance, tip: start[2] === end[2] ? [...between, end[2]] : share < 0.5 ? start : end };
    });
  }
  return best.tip;
}

function addTips(picture, series) {
  const marker = overlay(picture, "marker");
  const text = overlay(picture, "tip");
  // What is inside an image is not read out.
  const spoken = Object.assign(overlay(picture.parentNode, "spoken"), { hidden: false, role: "status" });
  const show = (tip) => {
    moveTo(marker, tip);
    text.hidden = !tip;
    text.textContent = tip ? tip[2] : "";
    text.classList.toggle("low", tip?.[1] < 25);
  };
  const point = (event) => {
    const box = picture.getBoundingClientRect();
    const reach = event.pointerType === "touch" ? 20 : 6;
    show(nearestTip(series, [event.clientX - box.left, event.clientY - box.top], box, reach));
  };
  picture.addEventListener("pointermove", point);
  picture.addEventListener("pointerdown", point);
  picture.addEventListener("mouseleave", () => show());

  // Left and right go along a line, or from dot to dot. Up and down go to another line.
  const dots = series.filter((tips) => tips.length === 1).flat();
  const lines = [dots, ...series.filter((tips) => tips.length > 1)].filter((tips) => tips.length);
  let [line, position] = [0, 0];
  const announce = () => {
    show(lines[line][position]);
    spoken.textContent = text.textContent;
  };
  picture.tabIndex = 0;
  picture.addEventListener("focus", () => picture.matches(":focus-visible") && announce());
  picture.addEventListener("blur", () => show());
  picture.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") return show();
    const along = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!along && !across) return;
    event.preventDefault();
    if (along || lines.length === 1) {
      position = Math.min(Math.max(position + (along ?? across), 0), lines[line].length - 1);
    } else {
      const [x] = lines[line][position];
      line = (line + across + lines.length) % lines.length;
      const distances = lines[line].map((tip) => Math.abs(tip[0] - x));
      position = distances.indexOf(Math.min(...distances));
    }
    announce();
  });
}

// A drawing that serves several models is in the page once, with each model's own marks tagged.
const drawings = new Map();
const tracks = [];
for (const picture of everywhere(".picture")) {
  const { canvas, tag, slider, view } = picture.dataset;
  const { tips, track } = JSON.parse(picture.dataset.points);
  if (tips) drawings.set(canvas, { tips, svg: picture.querySelector("svg") });
  const drawing = drawings.get(canvas);
  if (!tips) {
    const svg = drawing.svg.cloneNode(true);
    for (const marks of svg.querySelectorAll("[data-tag]")) {
      marks.setAttribute("display", marks.dataset.tag === tag ? "inline" : "none");
    }
    picture.prepend(svg);
  }
  if (track) tracks.push({ slider, view, places: track, marker: overlay(picture, "marker slid") });
  const shown = drawing.tips.filter(([own]) => !tag || own === null || own === Number(tag));
  if (shown.length) addTips(picture, shown.map(([, series]) => series));
}

for (const slider of everywhere(".slider")) {
  const frames = JSON.parse(slider.dataset.frames).map((frame) => frame.split("|"));
  const [input, output] = ["input", "output"].map((name) => slider.querySelector(name));
  const [readings, buttons] = ["[data-reading]", "button"].map((name) => [...slider.querySelectorAll(name)]);
  const ends = slider.querySelectorAll(".ends > :not(.stops)");
  const own = tracks.filter((track) => track.slider === slider.dataset.slider && track.view === slider.dataset.view);
  const show = () => {
    const [value, ...values] = frames[input.value];
    output.textContent = value ? slider.dataset.prefix + value : ends[input.value > 0 ? 1 : 0].textContent;
    input.setAttribute("aria-valuetext", output.textContent);
    readings.forEach((reading, position) => (reading.textContent = values[position]));
    for (const button of buttons) button.ariaCurrent = button.value === input.value ? "true" : null;
    for (const { marker, places } of own) moveTo(marker, places[input.value]);
  };
  input.addEventListener("input", show);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      input.value = button.value;
      show();
    });
  }
  // On a phone the slider stays at the foot of the screen, where a browser may bring what has the focus.
  slider.parentNode.addEventListener("focusin", ({ target }) => {
    if (slider.contains(target) || !target.matches(":focus-visible")) return;
    requestAnimationFrame(() => {
      const covered = target.getBoundingClientRect().bottom - slider.getBoundingClientRect().top;
      if (covered > 0) scrollBy(0, covered + 4);
    });
  });
  show();
  slider.hidden = false;
}

// Every switch follows a choice as far as it can: one of curves has no view of a model without scores.
function choose(kind, value) {
  const other = kind === "model" ? "dataset" : "model";
  for (const { element, views } of switches) {
    const shown = element.querySelector(".view");
    const fitting = views.filter((view) => view.dataset[kind] === value);
    const view = fitting.find((one) => one.dataset[other] === shown.dataset[other]) ?? fitting[0] ?? shown;
    if (view !== shown) shown.replaceWith(view);
    for (const select of element.querySelectorAll(".choices select")) select.value = view.dataset[select.dataset.choice];
  }
}
for (const choices of document.querySelectorAll(".choices")) {
  choices.addEventListener("change", ({ target }) => {
    // The sections above may grow or shrink, and the choice should stay under the pointer.
    const { top } = target.getBoundingClientRect();
    choose(target.dataset.choice, target.value);
    scrollBy(0, target.getBoundingClientRect().top - top);
  });
  choices.hidden = false;
}

const links = [...document.querySelectorAll("nav .sections a")];
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const link = links.find((one) => one.hash === `#${target.id}`);
      link.ariaCurrent = isIntersecting ? "location" : null;
      if (!isIntersecting) continue;
      // On a phone the links are a strip that scrolls sideways.
      const strip = link.closest(".sections");
      const [own, all] = [link, strip].map((element) => element.getBoundingClientRect());
      strip.scrollLeft += own.left + own.width / 2 - (all.left + all.width / 2);
    }
  },
  { rootMargin: "-20% 0px -80% 0px" },
);
for (const link of links) {
  const section = document.querySelector(link.hash);
  if (section) watcher.observe(section);
}
