// What every part of the viewer shares. Text enters the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function words(name) {
  const spaced = name.replaceAll("_", " ").replace(/\b(picc|ards|copd)\b/g, (acronym) => acronym.toUpperCase());
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

export function percent(share) {
  return share < 0.01 ? "<1%" : share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`;
}
