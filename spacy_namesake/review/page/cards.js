// The candidates, side by side.

import { $, element, percent } from "./dom.js";

const CARDS = 4;
const FACTORS = 4;
const FULL_BAR = 4; // The weight of evidence, in log odds, that fills a bar.

export const facts = (entity) => entity.facts.join(" · ");

export function showCandidates({ candidates, guess }) {
  const buttons = candidates.map((entity, place) => (place < CARDS ? card : chip)(entity, place + 1));
  buttons[candidates.findIndex(({ id }) => id === guess)]?.classList.add("guess");
  $("#stranger").classList.toggle("guess", guess === "NIL");
  const none = element("p", { className: "none" },
    "No entity has a name like this. Search for one, make one, or call it a stranger.");
  $("#candidates").replaceChildren(...(buttons.length ? buttons.slice(0, CARDS) : [none]));
  $("#more").replaceChildren(...buttons.slice(CARDS));
}

export function showEvidence({ candidates }) {
  for (const box of document.querySelectorAll(".evidence")) {
    const { factors = [], example } = candidates.find(({ id }) => id === box.dataset.id) ?? {};
    const like = example ? [element("q", { dir: "auto" }, example)] : [];
    box.replaceChildren(...factors.slice(0, FACTORS).map(factor), ...like);
  }
}

function card(entity, key) {
  const { id, name, url, score, about, aliases } = entity;
  const evidence = element("div", { className: "evidence" });
  evidence.dataset.id = id;
  const made = element("article", { className: "card" },
    element("button", {}, element("kbd", {}, `${key}`), element("bdi", {}, name),
      element("span", { className: "score" }, percent(score))),
    element("p", { className: "facts" }, facts(entity) && `${facts(entity)} · `,
      url ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, id) : element("bdi", {}, id)),
    element("p", { className: "about", dir: "auto", title: about }, about),
    aliases.length && element("p", { className: "aliases" }, `Also ${aliases.join(" · ")}`),
    evidence);
  made.dataset.key = key;
  made.style.setProperty("--score", score);
  return made;
}

function chip(entity, key) {
  const made = element("button", { title: `${entity.about}\n${entity.id}` },
    element("kbd", {}, `${key}`), element("bdi", {}, entity.name),
    element("small", {}, facts(entity) || entity.about));
  made.dataset.key = key;
  return made;
}

function factor([kind, weight]) {
  const bar = element("i", {});
  bar.style.setProperty("--weight", Math.min(Math.abs(weight) / FULL_BAR, 1));
  return element("p", { className: weight > 0 ? "for" : "against" },
    element("span", {}, kind.replaceAll("_", " ")), bar,
    element("b", {}, `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(1)}`));
}
