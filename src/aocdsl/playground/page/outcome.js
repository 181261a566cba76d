// What a run has given: its output as it comes, and then its errors, its results and the picture of its state.

import { byId, element } from "./dom.js";

const MOST_CHARACTERS = 100_000;
const CUT = "[Earlier output is not shown.]\n";

let output = "";
let isDue = false;

export function addOutput(text) {
  output += text;
  if (output.length > 2 * MOST_CHARACTERS) output = output.slice(-MOST_CHARACTERS - 1);
  if (!isDue) setTimeout(showOutput, 100);
  isDue = true;
}

function showOutput() {
  const pane = byId("output");
  pane.textContent = output.length > MOST_CHARACTERS ? CUT + output.slice(-MOST_CHARACTERS) : output;
  pane.scrollTop = pane.scrollHeight;
  isDue = false;
}

export function show({ errors = [], results = [], picture, needsTrust }) {
  showOutput();
  byId("question").hidden = !needsTrust;
  byId("errors").textContent = errors.join("\n\n");
  const rows = results.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  byId("results").replaceChildren(...rows);
  byId("picture").replaceChildren();
  if (picture) {
    const src = `data:image/svg+xml,${encodeURIComponent(picture)}`; // As an image, it can run no script.
    byId("picture").append(element("img", { src, alt: "A picture of the final state" }));
  }
}

export function clear() {
  output = "";
  show({});
}
