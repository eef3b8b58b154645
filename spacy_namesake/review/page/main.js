// The question at hand, and what each key does to it.

import { showCandidates, showEvidence } from "./cards.js";
import { openNew, openSearch } from "./dialogs.js";
import { $, api, count, element } from "./dom.js";
import * as group from "./group.js";
import { Passage } from "./passage.js";
import { showProgress } from "./progress.js";

const SCROLL = 90;

let question = null;
let passage = null;
let isBusy = false; // A key that is pressed before the next question shows was not meant for it.

const isMovingBounds = () => !$("#bounds-hint").hidden;

function show(state) {
  question = state.question;
  $("#error").hidden = true;
  $("#question").hidden = !question;
  $("#finished").hidden = Boolean(question);
  showProgress(state.progress);
  group.close();
  moveBounds(false);
  if (!question) return;

  const { number, alikeCount, document: source } = question;
  $("#question").dataset.number = number;
  $("#source").textContent = [source.id, source.date, ...source.involves].filter(Boolean).join(" · ");
  $("#badge").hidden = question.asked !== "random";
  $("#like").disabled = !alikeCount;
  $("#like span").textContent = alikeCount ? `${count(alikeCount)} like it` : "Like it";
  passage = new Passage(question);
  showCandidates(question);
  showPrompt();
  passage.centre();
  $("#passage").focus({ preventScroll: true });
  if (question.candidates.length) {
    api(`evidence/${number}`).then((evidence) => question?.number === number && showEvidence(evidence), () => {});
  }
}

function showPrompt() {
  const others = group.ticked().length;
  $("#prompt").replaceChildren("Who or what is ", element("bdi", {}, passage.name),
    others ? `, here and in ${others} more?` : "?");
}

function showError(error) {
  $("#error").textContent = error.message;
  $("#error").hidden = false;
}

/** The page moves on only when the server says that the change is on disk. */
async function send(path, body, note) {
  if (isBusy) return;
  isBusy = true;
  try {
    show(await api(path, body));
    $("#last").textContent = note;
  } finally {
    isBusy = false;
  }
}

function answer(entity, title) {
  const { number, asked } = question;
  const others = entity ? group.ticked() : [];
  const note = `${passage.name}${others.length ? ` and ${others.length} more` : ""} → ${title}`;
  return send("answer", { number, asked, entity, others, bounds: passage.bounds }, note);
}

function moveBounds(isOn) {
  $("#bounds-hint").hidden = !isOn;
  $("#bounds").ariaPressed = isOn;
  $("#passage").classList.toggle("moving", isOn);
}

function cancel() {
  group.close();
  moveBounds(false);
  passage.reset();
}

function vertical(direction) {
  if (group.isOpen()) group.move(direction);
  else $("#passage").scrollBy(0, SCROLL * direction);
}

function horizontal(direction, event) {
  if (!isMovingBounds()) return;
  passage.move(event.shiftKey ? 1 : 0, direction, event.ctrlKey || event.altKey);
}

function toggleGroup() {
  if (group.isOpen()) group.close();
  else if (question.alike.length) group.open(question);
  passage.centre();
}

function toggleDetails() {
  $("#details").ariaPressed = $("#candidates").classList.toggle("tall");
  passage.centre();
}

const ALWAYS = {
  u: () => !$("#undo").disabled && send("undo", {}, "Undone"),
  "?": () => $("#help").showModal(),
};
const ON_A_QUESTION = {
  0: () => answer("NIL", "a stranger"),
  s: () => answer(null, "skipped"),
  "/": () => openSearch(passage.name, (...chosen) => answer(...chosen).catch(showError)),
  n: () => openNew(passage.name, answer),
  b: () => (isMovingBounds() ? cancel() : moveBounds(true)),
  g: toggleGroup,
  d: toggleDetails,
  a: () => group.toggleAll(),
  escape: cancel,
  arrowup: () => vertical(-1),
  arrowdown: () => vertical(1),
  arrowleft: (event) => horizontal(-1, event),
  arrowright: (event) => horizontal(1, event),
};

function actionFor(key) {
  if (ALWAYS[key] || !question) return ALWAYS[key];
  const candidate = question.candidates[key - 1];
  return candidate ? () => answer(candidate.id, candidate.name) : ON_A_QUESTION[key];
}

async function run(action, event) {
  if (isBusy) return;
  try {
    await action(event);
    if (question) showPrompt();
  } catch (error) {
    showError(error);
  }
}

addEventListener("keydown", (event) => {
  if ($("dialog[open]")) return;
  const typed = event.key.toLowerCase();
  // Some layouts have other signs on the digits' keys.
  const digit = !event.shiftKey && event.code.match(/^Digit(\d)$/)?.[1];
  const action = actionFor(digit || typed);
  const isArrow = typed.startsWith("arrow");
  const isModified = event.ctrlKey || event.altKey || event.metaKey;
  if (!action || (isModified && !(isArrow && isMovingBounds()))) return;
  event.preventDefault();
  if (isArrow || !event.repeat) run(action, event);
});

addEventListener("click", (event) => {
  if (event.target.matches("dialog#help, dialog#search")) event.target.close();
  // A double click is one answer, and a drag over a card's text is none.
  if (event.target.closest("a") || event.detail > 1) return;
  const control = event.target.closest("[data-key]");
  if (control?.matches(".card") && control.contains(getSelection().anchorNode) && !getSelection().isCollapsed) return;
  const action = control && actionFor(control.dataset.key);
  if (action) run(action, event);
});

$("#alike").addEventListener("change", showPrompt);
$("#passage").addEventListener("mouseup", () => isMovingBounds() && run(() => passage.select()));

const offered = (asked) => JSON.stringify([asked?.number, asked?.candidates.map(({ score, ...card }) => card)]);
const numberOf = (asked) => asked?.number;

/** Show the question at hand again, if `gist` of it has changed. */
async function refresh(gist) {
  const seen = question;
  const state = await api("state").catch(() => null);
  if (!state || isBusy || question !== seen || gist(state.question) === gist(question)) return;
  if (numberOf(state.question) !== numberOf(question)) $("dialog[open]")?.close();
  show(state);
}

// Another tab may have answered meanwhile, or another command may have edited the candidates.
addEventListener("focus", () => refresh(numberOf));
addEventListener("edited", () => refresh(offered));

api("state").then(show, showError);
