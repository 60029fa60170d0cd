// The frame with its masks and boxes, and drawing on it. Points are in the source's own pixels.

const svg = document.querySelector("#picture");
/** A shorter drag, in the screen's pixels, is a click. */
const LEAST_DRAG = 5;

function element(tag, attributes, text = "") {
  const made = document.createElementNS(svg.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.textContent = text;
  return made;
}

function rectangle([left, top, right, bottom], stroke) {
  return element("rect", { x: left, y: top, width: right - left, height: bottom - top, stroke });
}

function label(text, x, y, fill) {
  const size = 14 / svg.getScreenCTM().a;
  return element("text", { x, y: Math.max(y - size / 3, size), fill, "font-size": size }, text);
}

export function showFrame([width, height], address) {
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  Object.entries({ width, height, href: address }).forEach((it) => svg.querySelector("#frame").setAttribute(...it));
}

/** `size` is that of the masks' own picture. Each mask has a `path`, a `top`, a `name` and a `colour`. */
export function showMasks(size, masks) {
  const [across, down] = [svg.viewBox.baseVal.width / size[0], svg.viewBox.baseVal.height / size[1]];
  const paths = masks.map((it) => element("path", { d: it.path, fill: it.colour, transform: `scale(${across} ${down})` }));
  const names = masks.map(({ name, top, colour }) => label(name, top[0] * across, top[1] * down, colour));
  svg.querySelector("#masks").replaceChildren(...paths, ...names);
  pullApart(names);
}

/** Moves each name up until it is clear of those below it. */
function pullApart(names) {
  const placed = [];
  for (const name of names.toSorted((a, b) => b.getBBox().y - a.getBBox().y)) {
    for (const other of placed) {
      const { x, y, width, height } = name.getBBox();
      if (x < other.x + other.width && other.x < x + width && y + height > other.y) {
        name.setAttribute("y", Number(name.getAttribute("y")) - (y + height - other.y));
      }
    }
    placed.push(name.getBBox());
  }
}

/** Each of `boxes` has a `box`, a `colour` and, where no mask names it, a `name`. */
export function showMarks(boxes, corners, isClosed) {
  const drawn = boxes.flatMap(({ box, colour, name }) => [
    rectangle(box, colour),
    label(name, (box[0] + box[2]) / 2, box[1], colour),
  ]);
  const area = element(isClosed ? "polygon" : "polyline", { class: "area", points: corners.join(" ") });
  const dots = corners.map(([cx, cy]) => element("circle", { cx, cy, r: 4 / svg.getScreenCTM().a, fill: "#fff" }));
  svg.querySelector("#drawn").replaceChildren(area, ...dots, ...drawn);
}

/** The nearest point of the picture. */
function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
  return [within(x, svg.viewBox.baseVal.width), within(y, svg.viewBox.baseVal.height)];
}

export function listen({ onBox, onClick }) {
  let drag = null;
  const boxTo = (event) => {
    const [[x, y], [otherX, otherY]] = [drag.start, pointOf(event)];
    return [Math.min(x, otherX), Math.min(y, otherY), Math.max(x, otherX), Math.max(y, otherY)];
  };
  const endDrag = () => {
    drag?.outline?.remove();
    drag = null;
  };
  svg.addEventListener("pointerdown", (event) => {
    if (event.button === 0) {
      svg.setPointerCapture(event.pointerId);
      drag = { start: pointOf(event), pressed: event, outline: null };
    }
  });
  svg.addEventListener("pointermove", (event) => {
    if (drag) {
      drag.outline?.remove();
      drag.outline = svg.appendChild(rectangle(boxTo(event), "#fff"));
    }
  });
  svg.addEventListener("pointerup", (event) => {
    if (!drag) {
      return;
    }
    const { start, pressed } = drag;
    const box = boxTo(event);
    endDrag();
    if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < LEAST_DRAG) {
      onClick(start);
    } else if (box[2] - box[0] >= 2 && box[3] - box[1] >= 2) {
      onBox(box);
    }
  });
  svg.addEventListener("pointercancel", endDrag);
}
