// Plays the steps that step_player.py wrote into #player.
"use strict";
const player = document.getElementById("player");
const run = JSON.parse(player.dataset.steps);
const [stage, button, slider, counter, sentence, legend] = [
  "svg", "button", "input", "output", ".sentence", ".legend",
].map((name) => player.querySelector(name));
const [INK, UNASSIGNED, POINT] = ["#222222", -2, run.fineness];
const SIGNS = { dot: "•", ring: "○", plus: "+", line: "─" };
const last = run.steps.length - 1;

const runsOf = (n, all) => Array.from({ length: all.length / n }, (_, i) => all.slice(n * i, n * i + n));
const pairs = (flat) => runsOf(2, flat);
const points = pairs(run.points);
const line = (places) => `M${places.join("L")}`;
const ring = (r) => ([x, y]) => `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
const plus = (r) => ([x, y]) => `M${x - r},${y}h${2 * r}M${x},${y - r}v${2 * r}`;
const marker = (label, size) => ([x, y]) =>
  line(pairs(run.shapes[run.looks[label][1]]).map(([dx, dy]) => [x + dx * size, y + dy * size])) + "Z";

// An inner <svg> hides whatever reaches beyond the axes.
const [left, top_, right, bottom] = run.box;
const box = { x: left, y: top_, width: right - left, height: bottom - top_ };
stage.setAttribute("viewBox", `0 0 ${run.size.join(" ")}`);
const area = add(stage, "svg", { ...box, viewBox: Object.values(box).join(" ") });

function add(parent, name, attributes) {
  const child = document.createElementNS(stage.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) child.setAttribute(key, value);
  return parent.appendChild(child);
}

function stroke(d, color, width, fill = "none") {
  add(area, "path", { d, fill, stroke: color, "stroke-width": width * POINT, "stroke-linejoin": "round" });
}

function drawPoints(past) {
  const labels = points.map(() => UNASSIGNED);
  for (const step of past) step.changed.forEach((row, i) => (labels[row] = step.to[i]));
  const clusters = new Map();
  labels.forEach((label, row) => {
    clusters.set(label, (clusters.get(label) ?? "") + marker(label, run.marker)(points[row]));
  });
  for (const [label, d] of clusters) {
    add(area, "path", { d, fill: run.looks[label][0], opacity: 0.75, "data-cluster": label });
  }
}

function drawCentres(past) {
  const now = pairs(past.at(-1).centres);
  const before = past.map((step) => pairs(step.centres)).filter((all) => all.length === now.length);
  now.forEach((_, label) => stroke(line(before.map((all) => all[label])), INK, 0.9));
  now.forEach((place, label) => stroke(marker(label, 10 * POINT)(place), INK, 1.2, run.looks[label][0]));
}

function show(index) {
  const past = run.steps.slice(0, index + 1);
  const step = past.at(-1);
  area.replaceChildren();
  drawPoints(past);
  for (const [color, corners, places] of step.lines) {
    stroke(runsOf(corners, pairs(places)).map(line).join(""), color, places.length > 4000 ? 0.3 : 0.9);
  }
  for (const [mark, places] of step.marks) {
    const size = places.length > 30 ? run.marker / 5 : POINT;
    const shape = { dot: ring(0.5 * size), ring: ring(4 * size), plus: plus(4.5 * size) }[mark];
    stroke(pairs(places).map(shape).join(""), INK, (mark === "plus" ? 1.3 : 0.8) * (size / POINT));
  }
  drawCentres(past);
  slider.value = index;
  counter.textContent = `step ${step.number} of ${run.steps[last].number}`;
  sentence.textContent = step.sentence;
  legend.textContent = step.words.map(([mark, word]) => `${SIGNS[mark]} ${word}`).join("\u2003");
}

let timer = null;

function pause() {
  clearInterval(timer);
  [timer, button.textContent] = [null, "Play"];
}

function play() {
  if (slider.valueAsNumber === last) show(0);
  button.textContent = "Pause";
  timer = setInterval(() => {
    show(Math.min(slider.valueAsNumber + 1, last));
    if (slider.valueAsNumber === last) pause();
  }, Math.min(900, Math.max(250, 12000 / run.steps.length)));
}

button.addEventListener("click", () => (timer ? pause() : play()));
slider.addEventListener("input", () => {
  pause();
  show(slider.valueAsNumber);
});
slider.max = last;
show(0);
