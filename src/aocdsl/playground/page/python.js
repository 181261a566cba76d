// The page's end of the worker. Python cannot be interrupted there, so stopping it is starting a new worker.

// A worker obeys the page's content security policy only if its first script is a blob.
const script = `import ${JSON.stringify(new URL("worker.js", import.meta.url))};`;
const WORKER = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

export class Python {
  #worker = null;
  #jobs = []; // In the order of their answers.
  #timer;

  /** Gives the answer. If the worker was ended first, as it is after `seconds`, that has `errors` or `isStopped`. */
  ask(request, { seconds, onBegin, onOutput }) {
    return new Promise((resolve) => {
      this.#jobs.push({ request, seconds, onBegin, onOutput, resolve });
      if (this.#worker) this.#worker.postMessage(request);
      else this.#start();
    });
  }

  stop() {
    this.#end(this.#jobs.length, { isStopped: true });
    this.#start();
  }

  #start() {
    this.#worker = new Worker(WORKER, { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = () => this.#receive({ broken: "its script did not load" });
    for (const job of this.#jobs) this.#worker.postMessage(job.request);
  }

  #end(endedJobs, answer) {
    clearTimeout(this.#timer);
    if (this.#worker) Object.assign(this.#worker, { onmessage: null, onerror: null }).terminate();
    this.#worker = null;
    for (const job of this.#jobs.splice(0, endedJobs)) job.resolve(answer);
  }

  #receive({ hasBegun, output, answer, failure, isOverflow, isSpent, broken }) {
    const job = this.#jobs[0];
    if (hasBegun) {
      const late = () => this.#receive({ failure: `it took over ${job.seconds} seconds` });
      if (job.seconds) this.#timer = setTimeout(late, job.seconds * 1000);
      job.onBegin?.();
    } else if (answer) {
      clearTimeout(this.#timer);
      this.#jobs.shift().resolve(answer);
    } else if (isOverflow && !job.request.has_overflowed) {
      job.request.has_overflowed = true; // The next worker tries again, as small_stack.py describes.
      this.#receive({ isSpent: true });
    } else if (failure) {
      this.#end(1, { errors: [failure] });
      this.#start();
    } else if (isSpent) {
      this.#end(0);
      this.#start();
    } else if (broken) {
      this.#end(this.#jobs.length, { errors: [`Python did not start: ${broken}`] });
    } else {
      job.onOutput?.(output);
    }
  }
}
