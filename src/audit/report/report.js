// The report's viewer. Whatever a run says goes into the page as text nodes, and never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const ticks = [...document.querySelectorAll("script.tick")].map((it) => JSON.parse(it.textContent));
const lines = ticks.flatMap((tick) => tick.lines.map((line) => ({ ...line, tick })));
// A tick whose frames were lost or thinned out still has a stop.
const stops = ticks.flatMap((tick) => (tick.frames.length ? tick.frames : [null]).map((frame) => ({ tick, frame })));
const timeOf = ({ tick, frame }) => frame?.time ?? tick.when.time;
const lastStopOf = new Map(stops.map((stop, at) => [stop.tick, at]));
const share = (at) => `${(100 * at) / Math.max(1, stops.length - 1)}%`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function verdictView({ kind, claim, correction, reason, evidence }) {
  const held = (it) => (it.time === null ? "does not hold" : `holds from ${it.time.toFixed(1)} s`);
  const details = evidence.map((it) => `${it.predicate} ${held(it)}: ${it.detail}`);
  const isRetold = evidence.length && reason === evidence.map((it) => it.detail).join("; ");
  return make(
    "div",
    { className: "verdict" },
    make("b", { className: `tag ${kind}` }, kind),
    correction && correction !== claim ? `${claim} → ${correction}` : claim,
    ...[...(isRetold ? [] : [reason]), ...details].map((text) => make("small", {}, text)),
  );
}

function showPicture(at, line) {
  const { tick } = stops[at];
  const frame = stops.findLast((stop, place) => place <= at && stop.frame)?.frame;
  if (!frame) return byId("picture").replaceChildren();
  const { width, height } = frame;
  const unit = Math.max(width, height) / 256;
  const box = (it) =>
    draw(
      "rect",
      { class: "detection", x: it.col - it.width / 2, y: it.row - it.height / 2, width: it.width, height: it.height },
      draw("title", {}, `${it.class_name} ${it.score.toFixed(2)}`),
    );
  const label = ({ id, name, point, presence }) => {
    const place = { class: "track", x: point.col, y: point.row + (presence === "covered" ? 16 : -11) * unit };
    return draw("text", { ...place, "font-size": 6 * unit }, presence === "in view" ? `${id} ${name}` : `${name} (${presence})`);
  };
  const rings = (kind, radius, cited) =>
    (cited?.points ?? []).map((it) => draw("circle", { class: kind, cx: it.col, cy: it.row, r: radius * unit }));
  byId("picture").setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
  byId("picture").replaceChildren(
    draw("image", { href: `data:image/jpeg;base64,${frame.jpeg}`, x: -0.5, y: -0.5, width, height }),
    ...(byId("show-detections").checked ? frame.detections.map(box) : []),
    ...(byId("show-tracks").checked ? tick.tracks.filter((it) => it.presence !== "gone").map(label) : []),
    ...rings("reference", 5, tick.reference),
    ...rings("subgoal", 7, tick.subgoal),
    ...rings("cited", 9, line),
  );
}

function showBank(tick, chosen) {
  const item = (line) => {
    const button = make("button", { className: line.tick === tick ? "new" : "", onclick: () => showLine(line) }, make("b", {}, line.index), line.text);
    button.toggleAttribute("aria-current", line === chosen);
    return make("li", {}, button);
  };
  const bank = byId("bank");
  bank.replaceChildren(...lines.filter((line) => line.tick.when.seq <= tick.when.seq).map(item));
  bank.scrollTop = bank.scrollHeight;
  byId("evidence").hidden = !chosen;
  if (!chosen) return;
  const ruled = chosen.tick.verdicts.filter((it) => (it.correction ?? it.claim) === chosen.text);
  const heading = `Line ${chosen.index}: from the ${chosen.source.toLowerCase()}, true from ${chosen.time.toFixed(1)} s`;
  byId("evidence").replaceChildren(make("h2", {}, heading), ...ruled.map(verdictView));
}

// A chosen line keeps its own tick in view, while the picture goes to where its evidence came true.
function show(at, line, tick = stops[at].tick) {
  const { phase, tick: number } = stops[at].tick.when;
  byId("scrubber").value = at;
  byId("timeline").style.setProperty("--now", share(at));
  byId("when").textContent = `${timeOf(stops[at]).toFixed(1)} s: ${phase} tick ${number}`;
  byId("subgoal").replaceChildren(make("b", {}, tick.hold ? "Holding: " : "Subgoal: "), tick.hold || tick.subgoal?.text);
  byId("reference").replaceChildren(...(tick.reference ? [make("b", {}, "Reference: "), tick.reference.text] : []));
  const answers = Object.entries(tick.answers).filter(([, answer]) => answer);
  byId("verdicts").replaceChildren(
    ...[...tick.verdicts, tick.ruling, ...tick.gates].filter(Boolean).map(verdictView),
    ...answers.flatMap(([agent, answer]) => [make("h2", {}, `${agent}'s raw answer`), make("pre", {}, answer)]),
  );
  showPicture(at, line);
  showBank(tick, line);
}

function stopAt(time) {
  const at = stops.findIndex((stop) => timeOf(stop) >= time - 1e-6);
  return at < 0 ? stops.length - 1 : at;
}

function showLine(line) {
  show(Math.min(stopAt(line.time), lastStopOf.get(line.tick)), line, line.tick);
}

function fillLane(lane, keyOf, textOf) {
  const firsts = ticks.filter((tick, at) => at === 0 || keyOf(tick) !== keyOf(ticks[at - 1]));
  firsts.forEach((tick, at) => {
    const [from, to] = [tick, firsts[at + 1] ?? ticks.at(-1)].map((it) => lastStopOf.get(it));
    const className = keyOf(tick) === undefined ? "span idle" : "span";
    const span = make("button", { className, title: textOf(tick), onclick: () => show(from) }, textOf(tick));
    Object.assign(span.style, { left: share(from), width: share(to - from) });
    lane?.append(span);
  });
}

function fillTimeline() {
  fillLane(byId("subgoals"), (it) => (it.hold ? undefined : it.subgoal?.step), (it) => it.hold || it.subgoal?.text);
  fillLane(byId("references"), (it) => it.reference?.words, (it) => it.reference?.text ?? "");
  for (const tick of ticks) {
    const overruled = tick.ruling && tick.ruling.kind !== "admit" ? [tick.ruling] : [];
    addMarks(byId("marks"), tick, [...tick.verdicts, ...overruled]);
    addMarks(byId("gates"), tick, tick.gates);
  }
}

function addMarks(lane, tick, all) {
  for (const [kind, verdicts] of Map.groupBy(all, (it) => it.kind)) {
    const title = verdicts.map((it) => `${kind}: ${it.claim}`).join("\n");
    const mark = make("button", { className: `mark ${kind}`, title, onclick: () => show(lastStopOf.get(tick)) });
    mark.style.left = share(lastStopOf.get(tick));
    lane.append(mark);
  }
}

function showFinding({ seq, time, line }) {
  const at = time ? stopAt(Number(time)) : (lastStopOf.get(ticks[seq]) ?? stops.length - 1);
  show(at, lines[line]);
}

if (stops.length) {
  fillTimeline();
  byId("scrubber").max = stops.length - 1;
  for (const id of ["scrubber", "show-detections", "show-tracks"]) {
    byId(id).oninput = () => show(Number(byId("scrubber").value));
  }
  const findings = [...document.querySelectorAll("#findings button")];
  findings.forEach((button) => (button.onclick = () => showFinding(button.dataset)));
  if (findings.length) findings[0].click();
  else show(stops.length - 1);
}
