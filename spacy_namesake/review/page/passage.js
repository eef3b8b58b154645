// The mention in its document, and its bounds.

import { $, element } from "./dom.js";

const IN_WORD = /[\p{L}\p{N}\p{M}]/u;

export class Passage {
  /** The server counts code points and a string's indices do not, so the text is held as an array. */
  constructor({ passage, offset, isCut, span, neighbours }) {
    const local = ([start, end]) => [start - offset, end - offset];
    this.letters = Array.from(passage);
    this.offset = offset;
    this.isCut = isCut;
    this.neighbours = neighbours.map(local);
    this.asked = local(span);
    this.reset();
  }

  get name() {
    return this.#text(...this.span);
  }

  get bounds() {
    return this.span.map((place) => place + this.offset);
  }

  reset() {
    this.span = [...this.asked];
    this.#draw();
  }

  centre() {
    const box = $("#passage");
    box.scrollTop = $("#passage mark").offsetTop - box.clientHeight * 0.45;
  }

  /** Move the start (side 0) or the end (side 1) one way, by a letter or to the next edge of a word. */
  move(side, direction, byLetter) {
    const span = [...this.span];
    const inWord = (place) => IN_WORD.test(this.letters[place] ?? "");
    const isEdge = (place) => inWord(place - side) && !inWord(place - 1 + side);
    do span[side] += direction;
    while (!byLetter && !isEdge(span[side]) && span[side] > 0 && span[side] < this.letters.length);
    this.#set(span);
  }

  /** Take the bounds from what is selected with the mouse. */
  select() {
    const selection = getSelection();
    if (selection.isCollapsed) return;
    const range = selection.getRangeAt(0);
    if (!$("#passage").contains(range.commonAncestorContainer)) return;
    const before = new Range();
    before.setStart($("#passage"), 0);
    before.setEnd(range.startContainer, range.startOffset);
    const start = Array.from(before.toString() + range.toString().match(/^\s*/)[0]).length;
    this.#set([start, start + Array.from(range.toString().trim()).length]);
  }

  #set([start, end]) {
    const overlaps = start < this.asked[1] && end > this.asked[0];
    if (!overlaps || start < 0 || start >= end || end > this.letters.length) return;
    this.span = [start, end];
    this.#draw();
  }

  #text(start, end) {
    return this.letters.slice(start, end).join("");
  }

  /** A stretch of the text, with the other names in it underlined. */
  #stretch(from, to) {
    const parts = [];
    for (const [start, end] of this.neighbours) {
      if (start < from || end > to) continue;
      parts.push(this.#text(from, start), element("span", { className: "name" }, this.#text(start, end)));
      from = end;
    }
    return [...parts, this.#text(from, to)];
  }

  #draw() {
    const [start, end] = this.span;
    const box = $("#passage");
    box.classList.toggle("cut-above", this.offset > 0);
    box.classList.toggle("cut-below", this.isCut);
    const mark = element("mark", {}, this.name);
    box.replaceChildren(...this.#stretch(0, start), mark, ...this.#stretch(end, this.letters.length));
  }
}
