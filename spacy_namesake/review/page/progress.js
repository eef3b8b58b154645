// The counts and the gauges.

import { $, api, count, element, percent } from "./dom.js";

const POLL = 700; // Milliseconds between looks at the work in the background.
let timer;
let edits = 0; // The edits from outside that the question at hand was shown after.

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
  status.textContent = progress.fault || saved;
  status.title = progress.isLearning ? "Learning from your answers" : `The answers are in ${progress.file}`;

  clearTimeout(timer);
  timer = setTimeout(poll, POLL);
}

async function poll() {
  try {
    const progress = await api("progress");
    showProgress(progress);
    if (progress.outsideEdits !== edits && !progress.isLearning) {
      edits = progress.outsideEdits;
      dispatchEvent(new Event("edited"));
    }
  } catch (error) {
    Object.assign($("#status"), { className: "fault", textContent: error.message });
    timer = setTimeout(poll, POLL);
  }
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
