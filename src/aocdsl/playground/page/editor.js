// A textarea over a coloured copy of its text, with a list of problems below.

import { element, forCode } from "./dom.js";

export class Editor {
  #field;
  #copy;
  #problems;
  #frame;
  #characters = []; // Code points, which are what Python counts.
  #classes = []; // For each of those.

  constructor(panel, onEdit) {
    this.#field = forCode(panel.querySelector(".editor textarea"));
    this.#copy = panel.querySelector(".editor pre");
    this.#problems = panel.querySelector(".problems");
    this.#field.addEventListener("input", () => {
      cancelAnimationFrame(this.#frame); // Inserting a text can raise an event for each of its lines.
      this.#frame = requestAnimationFrame(() => this.#follow());
      onEdit();
    });
  }

  get text() {
    return this.#field.value;
  }

  set text(text) {
    this.#field.value = text;
    this.#follow();
  }

  /** Show what a check has found in the text as it is now. */
  mark({ colours = [], problems = [] }) {
    this.#characters = [...this.text];
    const classes = (this.#classes = this.#characters.map(() => ""));
    for (const [[start, end], colour] of colours) classes.fill(colour, start, end);
    for (const [[start, end], , severity] of problems) {
      for (let at = start; at < Math.min(end, classes.length); at++) classes[at] += ` ${severity}`;
    }
    this.#problems.replaceChildren(...problems.map((problem) => this.#entry(problem)));
    this.#paint();
  }

  #entry([[start, end], message, severity]) {
    const [before, through] = [start, end].map((count) => this.#characters.slice(0, count).join(""));
    const line = before.split("\n").length;
    const onclick = () => {
      this.#field.focus({ preventScroll: true });
      this.#field.setSelectionRange(before.length, through.length);
      this.#copy.children[line - 1]?.scrollIntoView({ block: "nearest" });
    };
    return element("li", {}, element("button", { className: severity, onclick }, `Line ${line}: ${message}`));
  }

  /** Until the next check, the text on either side of an edit keeps its colours. */
  #follow() {
    const [old, now] = [this.#characters, [...this.text]];
    const [head, tail] = commonEnds(old, now);
    const added = Array(now.length - head - tail).fill("");
    this.#classes = this.#classes.slice(0, head).concat(added, this.#classes.slice(old.length - tail));
    this.#characters = now;
    this.#paint();
  }

  /** Only the lines that have changed are made again. */
  #paint() {
    const lines = [[]];
    this.#characters.forEach((character, at) => {
      const [line, className] = [lines.at(-1), this.#classes[at]];
      if (character === "\n") lines.push([]);
      else if (line.at(-1)?.className === className) line.at(-1).textContent += character;
      else line.push({ className, textContent: character });
    });
    const [rows, keys] = [[...this.#copy.children], lines.map((spans) => JSON.stringify(spans))];
    const [head, tail] = commonEnds(rows.map((row) => row.key), keys);
    for (const row of rows.slice(head, rows.length - tail)) row.remove();
    for (let at = head; at < lines.length - tail; at++) {
      const row = element("div", { key: keys[at] });
      for (const span of lines[at]) row.append(element("span", span));
      this.#copy.insertBefore(row, rows[rows.length - tail] ?? null);
    }
  }
}

/** How many items two arrays share at their start, and how many more at their end. */
function commonEnds(old, now) {
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return [head, tail];
}
