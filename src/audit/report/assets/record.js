// The run as the page holds it.

const dataOf = (kind) => [...document.querySelectorAll(`script.${kind}`)].map((it) => JSON.parse(it.textContent));
const ticks = dataOf("tick");
const lines = ticks.flatMap((tick) => tick.lines.map((line) => ({ ...line, tick })));
const seconds = (time) => `${time.toFixed(1)} s`;
// Stamps are written in nanoseconds, and read back with less.
const SAME_TIME = 1e-3;

// The moments at which the viewer can stand. A tick is decided on its last frame, so until that frame the tick that is
// `known` is the one before. A tick whose last frame was lost or thinned out still has a stop, with an earlier frame.
const stops = [];
const stopOfTick = [];
for (const [seq, tick] of ticks.entries()) {
  for (const frame of tick.frames) {
    stops.push({ time: frame.time, tick, known: frame.is_last ? tick : ticks[seq - 1], frame });
  }
  if (!tick.frames.at(-1)?.is_last) {
    stops.push({ time: tick.when.time, tick, known: tick, frame: stops.at(-1)?.frame });
  }
  stopOfTick.push(stops.length - 1);
}

function stopAt(time) {
  const at = stops.findIndex((stop) => stop.time >= time - SAME_TIME);
  return at < 0 ? stops.length - 1 : at;
}

// Where another judgement's tick ends. A demonstration's last tick may end as the execution's first does.
function stopOfMoment({ time, phase }) {
  const seq = ticks.findIndex(({ when }) => when.phase === phase && Math.abs(when.time - time) < SAME_TIME);
  return stopOfTick[seq] ?? stopAt(time);
}

const latest = (items, time, timeOf) => items.findLast((item) => timeOf(item) <= time + SAME_TIME);
