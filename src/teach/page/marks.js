// The marks, as the page edits them: things, each with its boxes, and the work area.

const COLOURS = ["#ff6b6b", "#4dd2ff", "#ffd84d", "#7dff8a", "#d38bff", "#ff9f43", "#ff7ad9", "#8fa8ff", "#4dffd8"];

export class Marks {
  things = [];
  /** `{ source, corners }`, or null. */
  workArea = null;
  #thingsMade = 0;

  /** From the entries of a marks file. */
  constructor(entries) {
    for (const { work_area: corners, source, name, role, count, person, thing: number, time, box } of entries) {
      if (corners) {
        this.workArea = { source, corners };
        continue;
      }
      const described = { name, role, count, person, number };
      const thing = this.find(source, name, number) ?? Object.assign(this.add(source), described);
      thing.boxes.push({ time, box });
    }
  }

  /** By what the server calls it. */
  find(source, name, number) {
    return this.things.find((it) => it.source === source && it.name === name && it.number === number);
  }

  add(source) {
    const colour = COLOURS[this.#thingsMade++ % COLOURS.length];
    const thing = { source, name: "", role: "object", count: undefined, person: false, number: undefined, boxes: [], colour };
    this.things.push(thing);
    return thing;
  }

  remove(thing) {
    this.things = this.things.filter((it) => it !== thing);
  }

  /** A null box says that it is out of view from then on. */
  setBox(thing, time, box) {
    thing.boxes = [...thing.boxes.filter((it) => it.time !== time), { time, box }].sort((a, b) => a.time - b.time);
  }

  removeBox(thing, time) {
    thing.boxes = thing.boxes.filter((it) => it.time !== time);
  }

  /** A thing that is given the name of a class joins it. */
  rename(thing, typed) {
    thing.name = typed.trim().replace(/\s+/g, " ");
    const alike = this.things.find((it) => it !== thing && it.name && it.name === thing.name);
    if (alike) {
      Object.assign(thing, { role: alike.role, count: alike.count, person: alike.person });
    }
  }

  /** A role, a count and whose hand it is are its whole class's. */
  describe(thing, changes) {
    for (const alike of this.things.filter((it) => it === thing || (it.name && it.name === thing.name))) {
      Object.assign(alike, changes);
      if (!isCounted(alike)) {
        alike.count = undefined;
      }
      if (alike.role !== "hand") {
        alike.person = false;
      }
    }
  }

  /** The entries of a marks file. Things with no name yet are left out, and the others are numbered. */
  entries() {
    const named = this.things.filter((it) => it.name);
    const entries = named.flatMap((thing) => {
      const { name, role, count, person, source } = thing;
      thing.number = named.filter((it) => it.name === name && it.source === source).indexOf(thing) + 1;
      return thing.boxes.map(({ time, box }) => ({ name, role, time, box, thing: thing.number, count, person, source }));
    });
    return this.workArea ? [...entries, { work_area: this.workArea.corners, source: this.workArea.source }] : entries;
  }
}

export function isCounted(thing) {
  return ["object", "cover", "fixture"].includes(thing.role);
}
