// Where the viewer stands, and what moves it: the mouse, the keys, playing and the address.

// Playing passes over a longer gap between two frames.
const LONGEST_PAUSE_SECONDS = 1;
const findings = [...document.querySelectorAll("button.finding")];
let at = 0;
let chosen;
let playing;

function show() {
  const stop = stops[at];
  showTimeline(at);
  showPicture(stop, chosen);
  showBank(stop.known, chosen);
  showTick(stop.known, recordedSubgoals.findLast((it) => it.at <= at));
  showPolicy(stop.time);
  showJoints(stop.time);
  writeAddress(at, chosen);
}

function pause() {
  clearTimeout(playing);
  playing = undefined;
  byId("play").textContent = "Play";
}

function go(stop) {
  pause();
  at = clamp(stop, 0, stops.length - 1);
  show();
}

function playOn(due) {
  if (at === stops.length - 1) return pause();
  due += 1000 * clamp(stops[at + 1].time - stops[at].time, 0, LONGEST_PAUSE_SECONDS);
  playing = setTimeout(() => {
    at += 1;
    show();
    playOn(due);
  }, due - performance.now());
}

function togglePlaying() {
  if (playing !== undefined) return pause();
  if (at === stops.length - 1) go(0);
  byId("play").textContent = "Pause";
  playOn(performance.now());
}

// The picture goes to where the line's evidence came true.
function choose(line) {
  chosen = line;
  go(line ? Math.min(stopAt(line.time), stopOfTick[line.tick.when.seq]) : at);
}

function stopOfFinding({ dataset: { seq, time, phase } }) {
  return time === undefined ? (stopOfTick[seq] ?? stops.length - 1) : stopOfMoment({ time: Number(time), phase });
}

function showFinding(finding) {
  if (!finding) return;
  chosen = lines[finding.dataset.line];
  go(stopOfFinding(finding));
}

const inOrder = findings.toSorted((a, b) => stopOfFinding(a) - stopOfFinding(b));
const KEYS = {
  ArrowLeft: (event) => go(event.shiftKey ? (stopOfTick.findLast((it) => it < at) ?? 0) : at - 1),
  ArrowRight: (event) => go(event.shiftKey ? (stopOfTick.find((it) => it > at) ?? at) : at + 1),
  Home: () => go(0),
  End: () => go(stops.length - 1),
  " ": togglePlaying,
  k: togglePlaying,
  n: () => showFinding(inOrder.find((it) => stopOfFinding(it) > at)),
  p: () => showFinding(inOrder.findLast((it) => stopOfFinding(it) < at)),
  Escape: () => choose(undefined),
};

function handleKey(event) {
  const pressesTheFocused = event.key === " " && event.target.matches("button:not(.span, .mark), summary, [type=checkbox]");
  if (event.ctrlKey || event.altKey || event.metaKey || pressesTheFocused || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key](event);
}

function followAddress() {
  const address = readAddress();
  chosen = address.line;
  if (address.at !== undefined) go(address.at);
  else if (chosen) choose(chosen);
  else if (findings.length) showFinding(findings[0]);
  else go(stops.length - 1);
}

function fitToWindow() {
  const main = document.querySelector("main");
  main.style.setProperty("--above", `${main.offsetTop}px`);
}

if (stops.length) {
  fitToWindow();
  addEventListener("resize", fitToWindow);
  fillTimeline(go);
  fillBank(choose);
  fillJoints();
  findings.forEach((finding) => (finding.onclick = () => showFinding(finding)));
  byId("play").onclick = togglePlaying;
  byId("scrubber").oninput = () => go(Number(byId("scrubber").value));
  byId("show-detections").oninput = byId("show-labels").oninput = show;
  addEventListener("keydown", handleKey);
  addEventListener("hashchange", followAddress);
  followAddress();
} else {
  byId("timeline").hidden = document.querySelector("main").hidden = true;
}
