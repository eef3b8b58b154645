// Answering with an entity that is no candidate: one that is searched for, or a new one.

import { facts } from "./cards.js";
import { $, api, count, element } from "./dom.js";

/** `answer` takes an id or a new entity, and its name. */
export function openSearch(name, answer) {
  const input = $("#words");
  let found = [];
  let place = 0;
  let searching;

  const choose = (entity) => {
    $("#search").close();
    answer(entity.id, entity.name);
  };
  const draw = () => {
    const row = (entity, at) =>
      element("li", { id: `found-${at}`, role: "option", ariaSelected: at === place, onclick: () => choose(entity) },
        element("b", { dir: "auto" }, entity.name), " ",
        element("small", {}, [facts(entity), entity.id].filter(Boolean).join(" · ")),
        element("p", { dir: "auto" }, entity.about));
    $("#found").replaceChildren(...found.map(row));
    input.setAttribute("aria-activedescendant", `found-${place}`);
    $(`#found-${place}`)?.scrollIntoView({ block: "nearest" });
  };
  const search = async () => {
    const words = input.value;
    const results = await api(`search?${new URLSearchParams({ words })}`).catch((error) => ({ found: [], error }));
    if (words !== input.value) return;
    [found, place] = [results.found, 0];
    const note = results.more ? `And ${count(results.more)} more.` : found.length ? "" : "Nothing has all these words.";
    $("#found-note").textContent = results.error?.message ?? note;
    draw();
  };

  input.oninput = () => (searching = search());
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      place = (place + step + found.length) % found.length;
      draw();
    } else if (event.key === "Enter" && !event.isComposing) {
      await searching; // A quick typist means the results of all that was typed.
      if (found[place] && $("#search").open) choose(found[place]);
    }
  };
  input.value = name;
  draw();
  $("#search").showModal();
  input.select();
  searching = search();
}

/** `answer` throws if the entity is refused, and the form then stays as it is. */
export function openNew(name, answer) {
  const form = $("#new form");
  const { fullName, description, entityId } = form.elements;
  form.reset();
  fullName.value = name;
  $("#new .fault").textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await answer({ name: fullName.value, description: description.value, id: entityId.value }, fullName.value);
      $("#new").close();
    } catch (error) {
      $("#new .fault").textContent = error.message;
      entityId.focus();
    }
  };
  $("#new").showModal();
  fullName.select();
}
