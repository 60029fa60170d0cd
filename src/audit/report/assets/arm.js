// What the policy was told and shown, and the joints.

const calls = dataOf("call");
const [arm] = dataOf("arm");
const timeOfSample = ([time]) => time;
// A longer pause between two samples is left open in a chart: nothing was commanded, or nothing was measured.
const PAUSE_SAMPLES = 4;
// In radians or metres. A joint that moves by less is drawn as still, and not as its noise.
const LEAST_RANGE = 0.02;

const joints = [...new Set([...arm.measured.names, ...arm.commanded.names])].map((name) => {
  const of = ({ names, samples }) =>
    samples.map(([time, positions]) => [time, positions[names.indexOf(name)]]).filter(([, it]) => Number.isFinite(it));
  return { name, measured: of(arm.measured), commanded: of(arm.commanded) };
});

function pathOf(samples) {
  const gaps = samples.slice(1).map(([time], at) => time - samples[at][0]);
  const usualGap = gaps.toSorted((a, b) => a - b)[gaps.length >> 1];
  const step = ([time, position], at) => `${at > 0 && gaps[at - 1] <= PAUSE_SAMPLES * usualGap ? "L" : "M"}${time} ${-position}`;
  return samples.map(step).join("");
}

function fillJoints() {
  byId("policy-section").hidden = !calls.length && !arm.statuses.length;
  byId("joints-section").hidden = !joints.length;
  for (const joint of joints) {
    const positions = [...joint.measured, ...joint.commanded].map(([, position]) => position);
    if (!positions.length) positions.push(0);
    const [low, high] = [Math.min(...positions), Math.max(...positions)];
    const range = 1.2 * Math.max(high - low, LEAST_RANGE);
    const top = -(low + high + range) / 2;
    const viewBox = `0 ${top} ${Math.max(stops.at(-1).time, SAME_TIME)} ${range}`;
    const paths = ["measured", "commanded"].map((kind) => draw("path", { class: kind, d: pathOf(joint[kind]) }));
    joint.cursor = draw("line", { y1: top, y2: top + range });
    joint.reading = make("span", { className: "reading" });
    const chart = draw("svg", { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": joint.name }, ...paths, joint.cursor);
    byId("joints").append(make("span", {}, joint.name), chart, joint.reading);
  }
}

function showJoints(time) {
  for (const joint of joints) {
    ["x1", "x2"].forEach((end) => joint.cursor.setAttribute(end, time));
    const position = (kind) => latest(joint[kind], time, timeOfSample)?.[1].toFixed(3);
    // The fingers are told to open or to close, and not where to be.
    const commanded = joint.commanded.length ? position("commanded") : joint.name === "gripper_width" && latest(arm.gripper, time, timeOfSample)?.[1];
    joint.reading.replaceChildren(
      make("span", { className: "measured" }, position("measured") ?? "–"),
      make("span", { className: "commanded" }, commanded || "–"),
    );
  }
}

function showPolicy(time) {
  const status = latest(arm.statuses, time, timeOfSample);
  const call = latest(calls, time, (it) => it.time);
  const pictured = latest(calls.filter((it) => it.pictures.length), time, (it) => it.time);
  const row = (name, text) => make("p", {}, make("b", {}, `${name}: `), text);
  const rows = (call?.texts ?? []).map(({ name, value }) => row(name, value));
  if (call) rows.push(make("small", {}, `Asked at ${seconds(call.time)}. It took ${Math.round(1000 * call.seconds)} ms.`));
  else rows.push(make("small", {}, "It has not been asked yet."));
  if (call?.error) rows.push(make("p", { className: "alarm" }, call.error));
  if (status) rows.push(row("Arm", status[1]));
  byId("told").replaceChildren(...rows);
  const figure = ([key, { jpeg }]) =>
    make("figure", {}, make("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: key }), make("figcaption", {}, `${key}, at ${seconds(pictured.time)}`));
  byId("cameras").replaceChildren(...(pictured?.pictures ?? []).map(figure));
}
