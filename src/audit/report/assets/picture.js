// The camera's frame, with its boxes, labels and points.

// The picture's longer side, in the drawing's own units.
const SIDE = 400;
const LABEL_HEIGHT = 17;
const LABEL_PADDING = 3;
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "13px system-ui, sans-serif" });

const overlaps = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// Above and below the thing, and then ever further from it.
function* placesNear({ x, y, radius }, width) {
  for (let gap = radius + 2; gap < SIDE; gap += LABEL_HEIGHT + 1) {
    for (const left of [x - width / 2, x - width, x]) {
      yield { x: left, y: y - gap - LABEL_HEIGHT };
      yield { x: left, y: y + gap };
    }
  }
}

// The nearest place in the picture that covers no other label and no thing. With none, the label is left out.
function placeLabel(thing, width, taken, room) {
  for (const { x, y } of placesNear(thing, width)) {
    const plate = {
      x: clamp(x, 0, room.width - width),
      y: clamp(y, 0, room.height - LABEL_HEIGHT),
      width,
      height: LABEL_HEIGHT,
    };
    if (!taken.some((other) => overlaps(plate, other))) return plate;
  }
}

function drawLabels(labels, zoom, room) {
  const things = labels.map((it) => ({ text: it.text, x: (it.col + 0.5) * zoom, y: (it.row + 0.5) * zoom, radius: (it.size * zoom) / 2 }));
  // Only a thing's middle is kept clear, or a large one would leave no room.
  const taken = things.map(({ x, y }) => ({ x: x - 8, y: y - 8, width: 16, height: 16 }));
  const [leaders, plates] = [[], []];
  for (const thing of things) {
    const width = Math.min(room.width, ruler.measureText(thing.text).width + 2 * LABEL_PADDING);
    const plate = placeLabel(thing, width, taken, room);
    if (!plate) continue;
    taken.push(plate);
    const foot = { x2: clamp(thing.x, plate.x, plate.x + width), y2: clamp(thing.y, plate.y, plate.y + LABEL_HEIGHT) };
    leaders.push(draw("line", { class: "label", x1: thing.x, y1: thing.y, ...foot }));
    const text = { x: plate.x + LABEL_PADDING, y: plate.y + 13, textLength: width - 2 * LABEL_PADDING, lengthAdjust: "spacingAndGlyphs" };
    plates.push(draw("g", { class: "label" }, draw("rect", { class: "plate", ...plate }), draw("text", text, thing.text)));
  }
  return [...leaders, ...plates];
}

function showPicture({ time, known, frame }, line) {
  byId("picture-note").textContent = !frame ? "no frame" : Math.abs(frame.time - time) > SAME_TIME ? `the frame of ${seconds(frame.time)}` : "";
  if (!frame) return byId("picture").replaceChildren();
  const { width, height, jpeg } = frame.picture;
  const zoom = SIDE / Math.max(width, height);
  const room = { width: width * zoom, height: height * zoom };
  const place = (pixel) => (pixel + 0.5) * zoom;
  const box = (it) => {
    const bounds = { x: place(it.col - it.width / 2), y: place(it.row - it.height / 2), width: it.width * zoom, height: it.height * zoom };
    return draw("rect", { class: "detection", ...bounds }, draw("title", {}, `${it.class_name} ${it.score.toFixed(2)}`));
  };
  const rings = (kind, r, cited) => (cited?.points ?? []).map((it) => draw("circle", { class: kind, cx: place(it.col), cy: place(it.row), r }));
  // A line's points hold from when it came true until it was written. At other times its objects may be elsewhere.
  const isOfThisTime = line && Math.min(line.time, line.tick.when.time) - SAME_TIME <= time && time <= line.tick.when.time + SAME_TIME;
  byId("picture").setAttribute("viewBox", `0 0 ${room.width} ${room.height}`);
  byId("picture").replaceChildren(
    draw("image", { href: `data:image/jpeg;base64,${jpeg}`, ...room }),
    ...(byId("show-detections").checked ? frame.detections.map(box) : []),
    ...(byId("show-labels").checked ? drawLabels(frame.labels, zoom, room) : []),
    ...rings("reference", 8, known?.reference),
    ...rings("subgoal", 11, known?.subgoal),
    ...rings("cited", 14, isOfThisTime ? line : null),
  );
}
