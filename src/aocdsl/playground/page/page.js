// The playground's controls. The address always holds what the fields hold, so it is the link to share.

import { byId, element, forCode } from "./dom.js";
import { Editor } from "./editor.js";
import * as outcome from "./outcome.js";
import { Python } from "./python.js";

const PAUSE_MS = 250; // After an edit, before it is checked.
const CHECK_SECONDS = 15;
const SETTING = "set."; // In an address, before the name of a param.
const STARTING = "Starting Python…";

const built = await (await fetch("language.json")).json();
const python = new Python();
const editors = { program: new Editor(byId("program"), edited), language: new Editor(byId("language"), edited) };

let tab = "program";
let form = built.form; // The params and the examples, as they were when the language last loaded.
let settings = {}; // The text of each param that has been given a value.
let fromLink = { language: false, program: false }; // What a link has brought. With the program go its params and input.
let isRunning = false;
let isChecking = false;
let lastChecked = null;
let pause;

const say = (text) => (byId("status").value = text);

function request(action) {
  const [program, language, input] = [editors.program.text, editors.language.text, byId("input").value];
  const origins = { is_language_from_link: fromLink.language, is_program_from_link: fromLink.program };
  return { action, language, program, settings, input, ...origins };
}

// The address

function address() {
  const fields = new URLSearchParams({ program: editors.program.text });
  if (byId("input").value) fields.set("input", byId("input").value);
  for (const [name, text] of Object.entries(settings)) fields.set(SETTING + name, text);
  if (editors.language.text !== built.text) fields.set("language", editors.language.text);
  return `#${fields}`;
}

/** A link cannot set the history's state, so that tells a visitor's own edits from a stranger's. */
function remember() {
  history.replaceState({ fromLink }, "", address());
}

function openAddress() {
  clearTimeout(pause);
  const fields = new URLSearchParams(location.hash.slice(1));
  const given = [...fields].filter(([key]) => key.startsWith(SETTING));
  resetLanguage();
  editors.language.text = fields.get("language") ?? built.text;
  fromLink = history.state?.fromLink ?? { language: editors.language.text !== built.text, program: location.hash !== "" };
  if (fields.has("program") || !form.examples.length) {
    const named = Object.fromEntries(given.map(([key, text]) => [key.slice(SETTING.length), text]));
    fill({ program: fields.get("program") ?? "", input: fields.get("input") ?? "", settings: named });
  } else {
    fill(form.examples[0]);
  }
  stop();
  outcome.clear();
  check();
}

/** Replace what has been typed, in such a way that the browser's Back button restores it. */
function replaceWork(change) {
  remember();
  history.pushState(null, "");
  change();
  remember();
  check();
}

// The fields

function fill(example) {
  editors.program.text = example.program;
  byId("input").value = example.input;
  settings = { ...example.settings };
  showForm();
}

function showForm() {
  byId("params").replaceChildren(...form.params.map(paramField));
  const options = form.examples.map(({ title }) => new Option(title));
  byId("examples").replaceChildren(element("option", { disabled: true }, "Pick an example"), ...options);
  byId("examples").hidden = !options.length;
  showExample();
}

function showExample() {
  const same = form.examples.filter(({ program }) => program === editors.program.text);
  const best = same.find((example) => JSON.stringify(example.settings) === JSON.stringify(settings)) ?? same[0];
  byId("examples").selectedIndex = 1 + form.examples.indexOf(best);
}

function paramField({ name, type, initial }) {
  const value = Object.hasOwn(settings, name) ? settings[name] : initial;
  const field = type === "bool"
    ? element("input", { type: "checkbox", checked: /^(true|yes|on|1)$/i.test(value) })
    : forCode(element("textarea", { rows: 1, value }));
  field.oninput = () => {
    settings[name] = type === "bool" ? String(field.checked) : field.value;
    edited();
  };
  return element("label", { title: type }, name, field);
}

function resetLanguage() {
  editors.language.text = built.text;
  fromLink.language = false;
  form = built.form;
  lastChecked = null;
  showForm();
}

function pickExample(example) {
  fill(example);
  fromLink.program = fromLink.language;
}

function trustProgram() {
  fromLink.program = false;
  remember();
  byId("run").focus();
  run("run");
}

function selectTab(chosen) {
  tab = chosen;
  for (const name of Object.keys(editors)) {
    byId(name).hidden = name !== tab;
    Object.assign(byId(`${name}-tab`), { ariaSelected: String(name === tab), tabIndex: name === tab ? 0 : -1 });
  }
  byId(`${tab}-tab`).focus();
  check();
}

// Checking and running

function edited() {
  showExample();
  clearTimeout(pause);
  pause = setTimeout(() => {
    check();
    remember();
  }, PAUSE_MS);
}

/** Find the colours and the problems of the text that is in view, unless they are known. */
async function check() {
  byId("language-tab").textContent = editors.language.text === built.text ? "Language" : "Language (changed)";
  const subject = () => JSON.stringify([tab, editors[tab].text, editors.language.text, fromLink.language]);
  if (isChecking || isRunning || subject() === lastChecked) return;
  isChecking = true;
  lastChecked = subject();
  const found = await python.ask(request(tab), { seconds: CHECK_SECONDS });
  isChecking = false;
  if (byId("status").value === STARTING) say("");
  if (found.isStopped || subject() !== lastChecked) {
    lastChecked = null;
    return check();
  }
  editors[tab].mark(found.errors ? { problems: [[[0, 0], `not checked: ${found.errors[0]}`, "warning"]] } : found);
  if (found.form && JSON.stringify(found.form) !== JSON.stringify(form)) {
    form = found.form;
    showForm();
  }
}

async function run(action) {
  if (isRunning) return;
  setRunning(true);
  outcome.clear();
  say("Getting ready…");
  if (byId("outcome").getBoundingClientRect().top > innerHeight / 2) byId("outcome").scrollIntoView(); // On a phone
  let began;
  const onBegin = () => {
    outcome.clear(); // A run that has overflowed the stack begins again.
    began = performance.now();
    say("Running…");
  };
  const answer = await python.ask(request(action), { onBegin, onOutput: outcome.addOutput });
  const seconds = ((performance.now() - began) / 1000).toFixed(2);
  const code = answer.exitCode ? `, with exit code ${answer.exitCode}` : "";
  outcome.show(answer);
  if (answer.isStopped) say("Stopped.");
  else if (answer.needsTrust) say("Not run.");
  else say(answer.errors.length ? "Failed." : `Done in ${seconds}\u00a0s${code}.`);
  setRunning(false);
  check();
}

function setRunning(value) {
  isRunning = value;
  byId("run").ariaDisabled = byId("test").ariaDisabled = String(value); // `disabled` would drop the keyboard's focus.
  byId("stop").ariaDisabled = String(!value);
}

function stop() {
  if (isRunning) python.stop();
}

async function share() {
  remember();
  try {
    await navigator.clipboard.writeText(location.href);
    say("The link is copied.");
  } catch {
    say("The link is in the address bar.");
  }
}

// Wiring

byId("run").onclick = () => run("run");
byId("test").onclick = () => run("test");
byId("stop").onclick = stop;
byId("trust").onclick = trustProgram;
byId("share").onclick = share;
byId("examples").onchange = ({ target }) => replaceWork(() => pickExample(form.examples[target.selectedIndex - 1]));
byId("reset").onclick = () => replaceWork(resetLanguage);
forCode(byId("input")).oninput = edited;
for (const [name, other] of [["program", "language"], ["language", "program"]]) {
  byId(`${name}-tab`).onclick = () => selectTab(name);
  byId(`${name}-tab`).onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") selectTab(other);
  };
}
addEventListener("popstate", openAddress);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    run("run");
  }
});

document.title = byId("name").textContent = built.name;
byId("about").textContent = built.about.split("\n\n")[0];
say(STARTING);
setRunning(false);
openAddress();
