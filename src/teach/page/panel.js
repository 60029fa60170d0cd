// The side panel: the things, the work's progress, the losses and the score. Names are only ever set as text.

import { isCounted } from "./marks.js";

export const $ = (selector) => document.querySelector(selector);
const rows = new WeakMap();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function link(text, onclick, title = "") {
  return element("button", { type: "button", className: "link", onclick, title }, text);
}

function makeRow(thing, actions) {
  const row = $("#thing").content.firstElementChild.cloneNode(true);
  const part = (name) => row.querySelector(`.${name}`);
  part("swatch").style.background = thing.colour;
  part("name").value = thing.name;
  part("name").onchange = () => {
    // A thing with no name cannot be saved, so it keeps the one that it had.
    actions.rename(thing, part("name").value.trim() || thing.name);
    part("name").value = thing.name;
  };
  part("role").onchange = () => actions.describe(thing, { role: part("role").value });
  part("count").onchange = () => {
    if (part("count").reportValidity()) actions.describe(thing, { count: part("count").valueAsNumber || undefined });
  };
  part("person").onchange = () => actions.describe(thing, { person: part("person").checked });
  part("correct").onclick = () => actions.correct(thing);
  part("absent").onclick = () => actions.markAbsent(thing);
  part("remove").onclick = () => actions.remove(thing);
  return row;
}

function timesOf(thing, actions) {
  const boxCount = thing.boxes.filter((it) => it.box).length;
  return thing.boxes.flatMap(({ time, box }) => {
    const go = link(`${box ? "box at" : "out of view from"} ${time.toFixed(1)} s`, () => actions.goTo(thing.source, time));
    const isOnlyBox = box && boxCount === 1;
    return isOnlyBox ? [go] : [go, link("×", () => actions.removeBox(thing, time), "Remove this mark")];
  });
}

/** A row lasts as long as its thing, so that typing in it is not disturbed. */
export function showThings(things, chosen, actions) {
  const shown = things.map((thing) => {
    const row = rows.get(thing) ?? rows.set(thing, makeRow(thing, actions)).get(thing);
    row.classList.toggle("chosen", thing === chosen);
    row.querySelector(".role").value = thing.role;
    if (row.querySelector(".count") !== document.activeElement) {
      Object.assign(row.querySelector(".count"), { value: thing.count ?? "", hidden: !isCounted(thing) });
    }
    row.querySelector(".person").checked = Boolean(thing.person);
    row.querySelector(".whose").hidden = thing.role !== "hand";
    const times = JSON.stringify(thing.boxes);
    if (row.dataset.times !== times) {
      row.dataset.times = times;
      row.querySelector(".times").replaceChildren(...timesOf(thing, actions));
    }
    return row;
  });
  [...$("#things").children].filter((row) => !shown.includes(row)).forEach((row) => row.remove());
  $("#things").append(...shown.filter((row) => !row.isConnected));
}

export function askForName(thing) {
  rows.get(thing).querySelector(".name").focus();
}

export function showError(message) {
  Object.assign($("#error"), { textContent: message ?? "", hidden: !message });
}

export function showProgress({ is_busy: isBusy, progress }) {
  $("#marking").disabled = $("#finish").disabled = isBusy;
  $("#working").hidden = !isBusy;
  if (!progress) {
    $("#bar").removeAttribute("value");
    $("#progress").textContent = "Starting…";
    return;
  }
  const { stage, done, total, seconds_to_go: seconds } = progress;
  $("#bar").value = done / total;
  const what = stage === "following" ? `Following: ${done} of ${total} masks` : `Training: ${done} of ${total} steps`;
  $("#progress").textContent = `${what}, about ${Math.ceil(seconds)} s to go`;
}

export function showLosses(losses, goTo) {
  const item = ({ source, name, from, until }) => {
    const end = until === null ? "and is not found again" : `until ${until.toFixed(1)} s`;
    return element("li", {}, link(`${name} is lost at ${from.toFixed(1)} s, ${end}`, () => goTo(source, from)));
  };
  const advice = element("li", { className: "note" }, "That is right if it is hidden there. If not, correct it.");
  $("#losses").replaceChildren(...losses.map(item), ...(losses.length ? [advice] : []));
}

export function showScore(score, doubts) {
  const share = (hits, of) => (of ? `${Math.round((100 * hits) / of)}%` : "–");
  const row = ([name, { labels, detections, hits }]) =>
    element("tr", {}, ...[name, labels, share(hits, detections), share(hits, labels)].map((it) => element("td", {}, it)));
  $("#score").replaceChildren(...(score ?? []).map(row));
  $("#doubts").replaceChildren(...doubts.map((it) => element("li", {}, it)));
  $("#result").hidden = !score;
  $("#result").scrollIntoView({ block: "nearest" });
}
