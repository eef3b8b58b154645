// Other mentions of the name, which can get the same answer once they have been seen.

import { $, count, element } from "./dom.js";

const boxes = () => [...document.querySelectorAll("#alike input")];

export const isOpen = () => !$("#group").hidden;
export const ticked = () => boxes().filter((box) => box.checked).map((box) => Number(box.value));

/** Those of the same document start out ticked. */
export function open({ alike, alikeCount }) {
  const row = ({ number, isHere, before, name, after, document }) =>
    element("li", {}, element("label", {},
      element("input", { type: "checkbox", value: number, checked: isHere }),
      element("span", { dir: "auto" },
        before.replace(/^…\S{0,15}\s/, "… "), element("mark", {}, name), after.replace(/\s\S{0,15}…$/, " …"),
        " ", element("small", {}, isHere ? "this document" : document))));
  const list = $("#alike");
  const caption = () => {
    const shown = `${list.children.length} of ${count(alikeCount)}`;
    $("#group-caption").textContent = `Other mentions: ${shown}. Those that are ticked get your answer too.`;
  };
  list.replaceChildren(...alike.map(row));
  caption();
  $("#group").hidden = false;
  // Nothing is answered unseen.
  while (list.children.length > 1 && list.scrollHeight > list.clientHeight) list.lastChild.remove();
  caption();
  boxes()[0].focus();
}

export function close() {
  $("#group").hidden = true;
  $("#alike").replaceChildren();
}

export function move(direction) {
  const all = boxes();
  all.at((all.indexOf(document.activeElement) + direction) % all.length).focus();
}

export function toggleAll() {
  const checked = ticked().length < boxes().length;
  for (const box of boxes()) box.checked = checked;
}
