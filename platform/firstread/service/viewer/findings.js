// The ranked list of findings, and the evidence for the chosen one.

import { byId, element, percent, words } from "./page.js";

const list = byId("findings");
const GROUPS = {
  described: "Described by you: the score only ranks",
  assessed: "Assessed, by probability",
  others: "Not assessed: the score only ranks",
};
const VERDICTS = {
  present: "Called present.",
  indeterminate: "Indeterminate: neither stated nor ruled out.",
  absent: "Absent: ruled out.",
  not_assessed: "Not assessed: the draft neither claims nor denies it.",
};

// A score that is no probability never looks like one.
const figure = (score) => (score.calibrated ? percent(score.probability) : score.probability.toFixed(2));

function bar(share) {
  const made = element("div", { className: "bar" });
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}

function option([name, score]) {
  const made = element(
    "div",
    { id: `finding-${name}`, role: "option", className: score.call, ariaSelected: "false" },
    element("span", { className: "name" }, words(name)),
    element("span", { className: "call" }, score.call === "not_assessed" ? "" : score.call),
    element("span", { className: "number" }, figure(score)),
    bar(score.probability),
  );
  made.dataset.finding = name;
  return made;
}

const shown = () => [...list.querySelectorAll("[role=option]:not([hidden])")];

export function clearFindings() {
  list.replaceChildren();
  list.removeAttribute("aria-activedescendant");
  list.hidden = byId("filter").hidden = byId("evidence").hidden = true;
  byId("filter").value = "";
}

export function showFindings(findings, described) {
  clearFindings();
  const ranked = Object.entries(findings).sort(([, a], [, b]) => b.probability - a.probability);
  const groupOf = ([name, score]) =>
    described.has(name) ? "described" : score.call === "not_assessed" ? "others" : "assessed";
  for (const [group, title] of Object.entries(GROUPS)) {
    const heading = element("div", { className: "group-name", ariaHidden: "true" }, title);
    const options = ranked.filter((entry) => groupOf(entry) === group).map(option);
    list.append(element("div", { role: "group", ariaLabel: title }, heading, ...options));
  }
  list.hidden = byId("filter").hidden = false;
}

export function showEvidence(name, score) {
  for (const each of list.querySelectorAll("[role=option]")) each.ariaSelected = String(each.dataset.finding === name);
  list.setAttribute("aria-activedescendant", `finding-${name}`);
  byId(`finding-${name}`).scrollIntoView({ block: "nearest", container: "nearest" });

  byId("evidence-title").textContent = words(name);
  const amount = score.calibrated ? `Probability ${figure(score)}.` : `Score ${figure(score)}, not a probability.`;
  byId("verdict").textContent = `${VERDICTS[score.call]} ${amount}${score.seen ? "" : " Training had no case of it."}`;
  const shares = Object.entries(score.aspects ?? {}).sort(([, a], [, b]) => b - a);
  byId("aspects").tBodies[0].replaceChildren(
    ...shares.map(([aspect, share]) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, words(aspect)),
        element("td", {}, bar(share / shares[0][1])),
        element("td", { className: "number" }, percent(share)),
      ),
    ),
  );
  byId("aspects").hidden = !shares.length;
  byId("evidence").hidden = false;
}

/** The finding that lies `steps` below the chosen one, stopping at either end of the list. */
export function neighbour(steps) {
  const options = shown();
  const index = options.findIndex((each) => each.ariaSelected === "true") + steps;
  return options[Math.min(options.length - 1, Math.max(0, index))]?.dataset.finding;
}

export function onChoice(choose) {
  list.addEventListener("click", (event) => choose(event.target.closest("[role=option]")?.dataset.finding));
  list.addEventListener("keydown", (event) => {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    if (!steps) return;
    event.preventDefault();
    choose(neighbour(steps));
  });
}

byId("filter").addEventListener("input", (event) => {
  const wanted = words(event.target.value.trim()).toLowerCase();
  for (const each of list.querySelectorAll("[role=option]")) {
    each.hidden = !words(each.dataset.finding).toLowerCase().includes(wanted);
  }
});
