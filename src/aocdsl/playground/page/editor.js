// A textarea over a coloured copy of its text, with a list of problems below.

import { element, forCode } from "./dom.js";

export class Editor {
  #field;
  #copy;
  #problems;
  #characters = []; // Code points, which are what Python counts.
  #classes = []; // For each of those.

  constructor(panel, onEdit) {
    this.#field = forCode(panel.querySelector(".editor textarea"));
    this.#copy = panel.querySelector(".editor pre");
    this.#problems = panel.querySelector(".problems");
    this.#field.addEventListener("input", () => {
      this.#follow();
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
    const classes = this.#classes.fill("");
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
    const common = Math.min(old.length, now.length);
    let [head, tail] = [0, 0];
    while (head < common && old[head] === now[head]) head++;
    while (head + tail < common && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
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
    const spare = new Map([...this.#copy.children].map((row) => [row.key, row]));
    const rows = document.createDocumentFragment();
    for (const spans of lines) {
      const key = JSON.stringify(spans);
      const row = spare.get(key) ?? element("div", { key });
      if (!spare.delete(key)) for (const span of spans) row.append(element("span", span));
      rows.append(row);
    }
    this.#copy.replaceChildren(rows);
  }
}
