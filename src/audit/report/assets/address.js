// The moment and the chosen line in the page's address, as in `#t=12.6&tick=16&line=4`. `t` alone will do.

// Browsers refuse a page that rewrites its address more often.
const REWRITE_MILLISECONDS = 350;
let lastRewrite = -Infinity;
let pendingRewrite;

function writeAddress(at, line) {
  const { time, tick } = stops[at];
  const address = new URLSearchParams({ t: Number(time.toFixed(3)), tick: tick.when.seq });
  if (line) address.set("line", line.index);
  const rewrite = () => {
    lastRewrite = performance.now();
    history.replaceState(null, "", `#${address}`);
  };
  clearTimeout(pendingRewrite);
  const wait = lastRewrite + REWRITE_MILLISECONDS - performance.now();
  if (wait > 0) pendingRewrite = setTimeout(rewrite, wait);
  else rewrite();
}

// Either is undefined where the address does not name it.
function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [time, seq, index] = ["t", "tick", "line"].map((name) => parseFloat(address.get(name)));
  if (!Number.isFinite(time)) return { at: stopOfTick[seq], line: lines[index] };
  // Two stops may have one time, and then the tick tells them apart.
  const distance = (stop) => Math.abs(stop.time - time) + (stop.tick.when.seq === seq ? 0 : SAME_TIME);
  const at = stops.reduce((best, stop, at) => (distance(stop) < distance(stops[best]) ? at : best), 0);
  return { at, line: lines[index] };
}
