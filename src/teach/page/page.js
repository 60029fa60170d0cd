// What the user's clicks and drags do, and the requests that follow from them.

import { Marks } from "./marks.js";
import * as panel from "./panel.js";
import * as picture from "./picture.js";

const { $ } = panel;
const POLL_MILLISECONDS = 400;

async function ask(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("`gamma teach` has ended. Run it again to go on: the marks are saved.");
  });
  if (!reply.ok) {
    throw new Error(await reply.text());
  }
  return reply.headers.get("content-type") === "application/json" ? reply.json() : null;
}

const lesson = await ask("lesson");
const marks = new Marks(lesson.marks);
let status = await ask("status");
/** The thing whose box is drawn next, if it is not a new one's. */
let corrected = null;
/** The work area's corners, while it is being outlined. */
let corners = null;
/** The things that the shown masks name. */
let masked = [];
/** Requests that change something go one at a time, in order. */
let queue = Promise.resolve();

const recording = () => lesson.recordings[$("#recording").selectedIndex];
const place = () => `${$("#recording").selectedIndex}/${$("#scrubber").value}`;
const now = () => recording().times[$("#scrubber").value];
const thingsHere = () => marks.things.filter((thing) => thing.source === recording().name);

function frameNearest(time) {
  const distances = recording().times.map((it) => Math.abs(it - time));
  return distances.indexOf(Math.min(...distances));
}

function hint() {
  if (status.is_busy) return "You can look through the frames meanwhile.";
  if (corners) return "Click each corner of the work area, then press “Close the outline”.";
  if (corrected) return `Draw the box of ${corrected.name || "the thing"} in this frame. Esc cancels.`;
  if (status.doubts.length) return "The pack is written, but see the warnings beside its score.";
  if (status.score) return "The pack is ready. Finish, or correct and train again.";
  if (status.is_followed) return "Scrub through the masks. Where one is wrong, press “Correct here”.";
  return thingsHere().length ? "Draw the next box, or press “Follow”." : "Drag a box round a thing.";
}

function show() {
  const isHere = ({ time, box }) => box && frameNearest(time) === $("#scrubber").valueAsNumber;
  const boxes = thingsHere().flatMap((thing) =>
    thing.boxes.filter(isHere).map(({ box }) => ({ box, colour: thing.colour, name: masked.includes(thing) ? "" : thing.name })),
  );
  const area = marks.workArea?.source === recording().name ? marks.workArea.corners : [];
  picture.showMarks(boxes, corners ?? area, !corners);
  panel.showThings(thingsHere(), corrected, actions);
  $("#hint").textContent = hint();
  $("#outline").textContent = corners ? "Close the outline" : "Outline the work area";
  $("#clear-area").hidden = !marks.workArea;
  $("#follow").disabled = $("#train").disabled = status.is_busy || !marks.things.length;
}

/** One request at a time, and always for the frame that is shown last. */
let isFetchingMasks = false;
async function showMasks() {
  if (isFetchingMasks) return;
  isFetchingMasks = true;
  const asked = place();
  const { size, masks } = await ask(`masks/${asked}`).finally(() => (isFetchingMasks = false));
  if (asked !== place()) return showMasks();
  masked = masks.map(({ name, thing }) => marks.find(recording().name, name, thing));
  picture.showMasks(size, masks.map((mask, index) => ({ ...mask, colour: masked[index]?.colour ?? "#fff" })));
  $("#picture").dataset.masksOf = asked;
  show();
}

function showFrame() {
  $("#scrubber").max = recording().times.length - 1;
  $("#time").textContent = `${now().toFixed(1)} s`;
  picture.showFrame(recording().size, `frames/${place()}`);
  show();
  showMasks().catch((error) => panel.showError(error.message));
}

/** Until the server is idle. */
async function watch() {
  for (;;) {
    status = await ask("status");
    panel.showProgress(status);
    showFrame();
    if (!status.is_busy) break;
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
  panel.showLosses(status.losses, actions.goTo);
  panel.showScore(status.score, status.doubts);
  panel.showError(status.error);
}

function enqueue(work) {
  queue = queue.then(work).catch((error) => panel.showError(error.message));
}

async function save() {
  lesson.revision = await ask(`marks/${lesson.revision}`, { method: "PUT", body: JSON.stringify(marks.entries()) });
}

/** After every edit. */
function changed() {
  show();
  enqueue(() => save().then(watch));
}

function start(job) {
  const unnamed = marks.things.find((thing) => !thing.name);
  if (unnamed) {
    actions.goTo(unnamed.source, unnamed.boxes[0].time);
    panel.askForName(unnamed);
    return enqueue(() => panel.showError("A box has no name yet. Name it, or remove it."));
  }
  [corrected, corners] = [null, null];
  enqueue(() => save().then(() => ask(`jobs/${job}`, { method: "POST" })).then(watch));
}

/** A mark from a file may have any time. One that is drawn in its frame takes its place. */
function setBoxHere(thing, box) {
  const replaced = thing.boxes.find(({ time }) => frameNearest(time) === $("#scrubber").valueAsNumber);
  marks.setBox(thing, replaced?.time ?? now(), box);
}

const edit = (change) => (...given) => {
  change(...given);
  changed();
};

const actions = {
  rename: edit((thing, name) => marks.rename(thing, name)),
  describe: edit((thing, changes) => marks.describe(thing, changes)),
  removeBox: edit((thing, time) => marks.removeBox(thing, time)),
  remove: edit((thing) => {
    corrected = null;
    marks.remove(thing);
  }),
  markAbsent(thing) {
    if (thing.boxes.every(({ time, box }) => !box || frameNearest(time) === $("#scrubber").valueAsNumber)) {
      return panel.showError("This frame has its only box. Scrub to where it goes out of view.");
    }
    setBoxHere(thing, null);
    changed();
  },
  correct(thing) {
    [corrected, corners] = [thing, null];
    show();
  },
  goTo(source, time) {
    $("#recording").selectedIndex = lesson.recordings.findIndex((it) => it.name === source);
    Object.assign($("#scrubber"), { max: recording().times.length - 1, value: frameNearest(time) });
    showFrame();
  },
};

picture.listen({
  onBox(box) {
    if (status.is_busy || corners) return;
    const thing = corrected ?? marks.add(recording().name);
    corrected = null;
    setBoxHere(thing, box);
    changed();
    if (!thing.name) panel.askForName(thing);
  },
  onClick(point) {
    corners?.push(point);
    show();
  },
});

$("#outline").onclick = () => {
  if (corners && corners.length < 3) return panel.showError("A work area needs three corners or more. Esc cancels.");
  if (corners) marks.workArea = { source: recording().name, corners };
  [corrected, corners] = [null, corners ? null : []];
  changed();
};
$("#clear-area").onclick = edit(() => (marks.workArea = null));
$("#follow").onclick = () => start("follow");
$("#train").onclick = () => start("train");
$("#finish").onclick = () =>
  enqueue(async () => {
    await ask("jobs/finish", { method: "POST" });
    const state = status.score ? `The pack is ${lesson.pack}.` : "The marks are saved. Run `gamma teach` again to train on them.";
    $("footer").hidden = true;
    $("#steps").textContent = `Finished. ${state} You can close this page.`;
    $("#hint").textContent = "";
    $("main").inert = true;
  });
$("#scrubber").oninput = showFrame;
$("#recording").onchange = () => {
  [corrected, corners] = [null, null];
  actions.goTo(recording().name, 0);
};
addEventListener("resize", showFrame);
// A box is saved with its name, once that has been typed to its end.
addEventListener("beforeunload", (event) => {
  if (!$("footer").hidden && marks.things.some((thing) => !thing.name)) event.preventDefault();
});
addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (key === "Escape") {
    [corrected, corners] = [null, null];
    show();
  } else if (step && !target.matches("input, select")) {
    $("#scrubber").valueAsNumber += step;
    showFrame();
  }
});

$("#names").append(...[...new Set(marks.things.map((it) => it.name))].map((it) => new Option(it)));
$("#pack").textContent = lesson.pack;
$("#recording").append(...lesson.recordings.map((it) => new Option(it.name)));
// A recording that has just been added is the one that the user has come to mark.
const unmarked = lesson.recordings.findIndex((it) => marks.things.every((thing) => thing.source !== it.name));
$("#recording").selectedIndex = Math.max(unmarked, 0);
enqueue(watch);
