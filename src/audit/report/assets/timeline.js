// The lanes above the scrubber. Keys move along them, so their buttons are left out of the tab order.

const [subgoals] = dataOf("subgoals");
const [recordedSubgoals = []] = dataOf("recorded-subgoals");
subgoals.forEach((it, seq) => (it.at = stopOfTick[seq]));
recordedSubgoals.forEach((it) => (it.at = stopOfMoment(it.when)));
const share = (at) => `${(100 * at) / Math.max(1, stops.length - 1)}%`;

// Each moment has its stop as `at`, a `text`, and a `step` that is null while there is nothing to do.
function fillLane(lane, moments, go) {
  const firsts = moments.filter((moment, at) => at === 0 || moment.step !== moments[at - 1].step);
  for (const [place, { at, step, text }] of firsts.entries()) {
    const end = firsts[place + 1]?.at ?? stops.length - 1;
    const className = step === null ? "span idle" : "span";
    const span = make("button", { className, title: text, tabIndex: -1, onclick: () => go(at) }, text);
    Object.assign(span.style, { left: share(at), width: share(end - at) });
    lane?.append(span);
  }
}

function addMarks(lane, at, verdicts, go) {
  for (const kind of new Set(verdicts.map((it) => it.kind))) {
    const title = verdicts.filter((it) => it.kind === kind).map((it) => `${kind}: ${it.claim}`).join("\n");
    const mark = make("button", { className: `mark ${kind}`, title, tabIndex: -1, onclick: () => go(at) });
    mark.style.left = share(at);
    lane?.append(mark);
  }
}

function fillTimeline(go) {
  fillLane(byId("subgoals"), subgoals, go);
  fillLane(byId("recorded-subgoals"), recordedSubgoals, go);
  const references = ticks.map(({ reference }, seq) => ({ at: stopOfTick[seq], step: reference?.words ?? null, text: reference?.text ?? "" }));
  fillLane(byId("references"), references, go);
  for (const [seq, { verdicts, ruling, gates }] of ticks.entries()) {
    const overruled = ruling && ruling.kind !== "admit" ? [ruling] : [];
    addMarks(byId("marks"), stopOfTick[seq], [...verdicts, ...overruled], go);
    addMarks(byId("gates"), stopOfTick[seq], gates, go);
  }
  byId("scrubber").max = stops.length - 1;
}

function showTimeline(at) {
  const { time, tick, known } = stops[at];
  const { phase, tick: number } = (known ?? tick).when;
  const relation = known === tick ? "" : known ? "after " : "before ";
  byId("when").textContent = `${seconds(time)}: ${relation}${phase} tick ${number}`;
  byId("scrubber").value = at;
  byId("scrubber").setAttribute("aria-valuetext", byId("when").textContent);
  byId("timeline").style.setProperty("--now", share(at));
}
