// Sliders, hover values and the place in the navigation. Every figure arrives computed and formatted.
"use strict";

function overlay(picture, className) {
  const element = picture.appendChild(document.createElement("span"));
  element.className = className;
  element.hidden = true;
  return element;
}

function moveTo(marker, place) {
  marker.hidden = !place;
  if (place) Object.assign(marker.style, { left: `${place[0]}%`, top: `${place[1]}%` });
}

for (const slider of document.querySelectorAll(".slider")) {
  const frames = JSON.parse(slider.dataset.frames);
  const input = slider.querySelector("input");
  const readings = slider.querySelectorAll("[data-reading]");
  const markers = Object.entries(JSON.parse(slider.dataset.markers)).flatMap(([id, places]) => {
    const picture = document.querySelector(`#figure-${id} .picture`);
    return picture ? [[overlay(picture, "marker slid"), places]] : [];
  });
  const show = () => {
    const frame = frames[input.value];
    readings.forEach((reading, position) => (reading.textContent = frame[position]));
    input.setAttribute("aria-valuetext", frame[0]);
    for (const [marker, places] of markers) moveTo(marker, places[input.value]);
  };
  input.addEventListener("input", show);
  show();
  slider.hidden = false;
}

for (const picture of document.querySelectorAll(".picture")) {
  const tips = JSON.parse(picture.dataset.tips);
  if (!tips.length) continue;
  const marker = overlay(picture, "marker");
  const text = overlay(picture, "tip");
  const point = (event) => {
    const box = picture.getBoundingClientRect();
    const distance = ([x, y]) =>
      Math.hypot(box.left + (x * box.width) / 100 - event.clientX, box.top + (y * box.height) / 100 - event.clientY);
    const nearest = tips.reduce((best, tip) => (distance(tip) < distance(best) ? tip : best));
    moveTo(marker, nearest);
    text.textContent = nearest[2];
    text.hidden = false;
  };
  picture.addEventListener("pointermove", point);
  picture.addEventListener("pointerdown", point);
  picture.addEventListener("mouseleave", () => (marker.hidden = text.hidden = true));
}

const links = [...document.querySelectorAll("nav .sections a")];
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      links.find((link) => link.hash === `#${target.id}`).ariaCurrent = isIntersecting ? "location" : null;
    }
  },
  { rootMargin: "-20% 0px -80% 0px" },
);
for (const link of links) {
  const section = document.querySelector(link.hash);
  if (section) watcher.observe(section);
}
