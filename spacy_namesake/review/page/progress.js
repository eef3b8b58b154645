// The counts and the gauges.

import { $, api, count, element, percent } from "./dom.js";

const POLL = 700; // Milliseconds between looks at a refit that is under way.
let timer;

export function showProgress(progress) {
  $("#answered").textContent = count(progress.answered);
  $("#doubtful").textContent = count(progress.doubtful);
  $("#doubtful-of").textContent = `of ${count(progress.mentions)} in doubt`;
  gauge($("#right"), "Mentions right", progress.right);
  gauge($("#precision"), "Links right", progress.precision);
  $("#undo").disabled = !progress.canUndo;

  const saved = progress.answered ? "All saved" : "";
  const status = $("#status");
  status.className = progress.fault ? "fault" : progress.isLearning ? "learning" : "";
  status.textContent = progress.fault ? `Saved, but not learnt: ${progress.fault}` : saved;
  status.title = progress.isLearning ? "Learning from your answers" : `The answers are in ${progress.file}`;

  clearTimeout(timer);
  if (progress.isLearning) timer = setTimeout(() => api("progress").then(showProgress, () => {}), POLL);
}

function gauge(box, title, { share, bounds, size }) {
  const figures = bounds
    ? [element("b", {}, percent(share)), ` ${percent(bounds[0])}–${percent(bounds[1])}`]
    : ["not known yet"];
  box.firstChild.replaceChildren(title, element("span", {}, figures));
  box.title = `From ${size} random answers, with 90% confidence`;
  box.classList.toggle("unknown", !bounds);
  const [low, high] = bounds ?? [0, 1];
  for (const [name, value] of Object.entries({ low, high, share: share ?? 0.5 })) {
    box.style.setProperty(`--${name}`, value);
  }
}
