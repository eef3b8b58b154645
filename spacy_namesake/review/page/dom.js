// The only two ways in which the page touches the outside: elements, and the server.

export const $ = (selector) => document.querySelector(selector);

/** An element. Strings among the children become text, so nothing that a user wrote is markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number) => number.toLocaleString("en");

/** Get from the server, or post `body` to it. An error's message is fit to be shown. */
export async function api(path, body) {
  const headers = { "Content-Type": "application/json" };
  const request = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => null);
  if (!response || response.status === 404) {
    throw new Error(
      "The command has stopped. Your earlier answers are saved: run it again, and open the address that it prints.",
    );
  }
  const data = await response.json().catch(() => ({ error: "The command failed. See its terminal." }));
  if (!response.ok) throw new Error(data.error);
  return data;
}
