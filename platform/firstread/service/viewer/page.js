// What every part of the viewer shares. Text enters the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** An element that is hidden while it has nothing to say. */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

export function words(name) {
  const spaced = name.replaceAll("_", " ").replace(/\b(picc|ards|copd)\b/g, (acronym) => acronym.toUpperCase());
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function percent(share) {
  return share < 0.01 ? "<1%" : share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`;
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function bar(share) {
  const made = element("div", { className: "bar" });
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}
