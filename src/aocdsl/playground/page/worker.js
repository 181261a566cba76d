// Starts Pyodide, and passes each request to service.py.

import { loadPyodide } from "./pyodide/pyodide.mjs";

const TOO_DEEP = "calls or objects are nested too deeply for this browser's stack";

async function get(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name} is missing`);
  return response;
}

async function start() {
  const [pyodide, archive, manifest] = await Promise.all([
    loadPyodide({ indexURL: new URL("pyodide/", import.meta.url).href, jsglobals: {} }),
    get("python.zip").then((response) => response.arrayBuffer()),
    get("language.json").then((response) => response.text()),
  ]);
  pyodide.unpackArchive(archive, "zip", { extractDir: "/site" });
  pyodide.runPython(`
    import os, sys
    sys.dont_write_bytecode = True
    sys.path.append("/site/packages")
    os.chdir("/site/language")
  `);
  return pyodide.pyimport("aocdsl.playground.service").Service(manifest, (output) => postMessage({ output }));
}

const started = start();
started.catch((error) => postMessage({ broken: error.message }));

async function answer(request) {
  const service = await started;
  const text = JSON.stringify(request);
  postMessage({ hasBegun: true });
  try {
    // Such a call gets a stack of its own, which in Chromium is twice as large as a worker's.
    const reply = "Suspending" in WebAssembly ? await service.answer.callPromising(text) : service.answer(text);
    postMessage({ answer: JSON.parse(reply) });
  } catch (error) {
    const isOverflow = /call stack|too much recursion/.test(error.message);
    return postMessage({ failure: isOverflow ? TOO_DEEP : String(error), isOverflow });
  }
  try {
    service.free_last_run();
  } catch {
    postMessage({ isSpent: true });
  }
}

let answered = Promise.resolve();
onmessage = ({ data: request }) => (answered = answered.then(() => answer(request)));
