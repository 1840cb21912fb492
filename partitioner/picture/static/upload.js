// Only on the service's page: sends a graph to the service, and fetches downloads from it.

const EXTENSIONS = { graphdef: "pb", "graphdef-json": "graphdef.json", "graphdef-text": "pbtxt" };
const SAVED_MODEL_FILES = ["saved_model.pb", "saved_model.pbtxt"];

class Uploader {
  constructor(service) {
    this.service = service;
    this.more = new More();
    byId("request").hidden = byId("welcome").hidden = false;
    byId("token-field").hidden = !service.needsToken;
    byId("pipeline").append(...service.pipelines.map((name) => new Option(name, name, false, name === "partition")));
    byId("format").prepend(...service.formats.map((name, index) => new Option(name, name, false, !index)));
    for (const title of Object.keys(service.examples)) {
      byId("example").append(new Option(title));
      byId("starters").append(element("button", { onclick: () => this.openExample(title) }, title));
    }
    this.format = byId("format").value;
    byId("format").onchange = ({ target }) => { this.format = target.value; };
    byId("open").onclick = () => byId("file").click();
    byId("download").onclick = () => this.download(byId("format").value);
    byId("request").onsubmit = (event) => event.preventDefault();
    byId("request").onchange = ({ target }) => {
      if (target.id === "file") this.openFile(target.files[0]);
      else if (target.id === "example") this.openExample(target.value);
      else this.draw();
    };
    document.ondragover = document.ondragleave = document.ondrop = (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") this.openDropped(event.dataTransfer);
    };
  }

  /** Of a SavedModel's folder, or of all its files, only the graph is sent. */
  async openDropped({ items, files }) {
    const folders = [...items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry?.isDirectory);
    const graph = [...files].find((file) => SAVED_MODEL_FILES.includes(file.name));
    if (graph || !folders.length) return this.openFile(graph ?? files[0]);
    const [folder] = folders;
    for (const name of SAVED_MODEL_FILES) {
      const file = await new Promise((resolve) => {
        const missing = () => resolve(null);
        folder.getFile(name, {}, (entry) => entry.file(resolve, missing), missing);
      });
      if (file) return this.openFile(file, folder.name);
    }
    this.request?.abort();
    [this.file, this.name] = [null, folder.name];
    const message = `The folder \`${folder.name}\` has no saved_model.pb.`;
    const fix = "Drop the folder that holds saved_model.pb, or a graph's file.";
    await this.show(failure([{ code: "not-a-saved-model", severity: "error", message, fix }]));
  }

  openFile(file, name = file?.name, example = "") {
    if (!file) return;
    // What was set before the first graph is meant for it.
    if (this.file || example) this.more.clear();
    byId("file").value = byId("example").value = "";
    Object.assign(this, { file, name, example });
    this.draw();
  }

  openExample(title) {
    if (title) this.openFile(new File([this.service.examples[title]], title), title, title);
  }

  /** With no slice of the user's, an example takes one of its own, to show the mesh. */
  get topology() {
    return byId("topology").value.trim() || (this.example ? this.service.exampleTopology : "");
  }

  /** The response, or else the diagnostics that say why there is none. */
  async post(operation, format, signal) {
    const query = new URLSearchParams({ format, pipeline: byId("pipeline").value, topology: this.topology, ...this.more.values });
    const token = byId("token").value.trim();
    if (/[^ -\xff]/.test(token)) return { diagnostics: [{ code: "unauthorized", severity: "error" }] }; // No header can hold it.
    const headers = { "Content-Type": "application/octet-stream", ...(token && { Authorization: `Bearer ${token}` }) };
    try {
      const response = await fetch(`v1/${operation}?${query}`, { method: "POST", body: this.file, headers, signal });
      const body = await response.blob();
      if (response.ok) return { body };
      if (response.status === 401) byId("token-field").hidden = false;
      if (!body.type.startsWith("application/problem+json")) throw new Error(`HTTP status ${response.status}`);
      return JSON.parse(await body.text());
    } catch (error) {
      const fix = "Check that the service is running. If the file has changed, open it again.";
      return { diagnostics: [{ code: "No answer", severity: "error", message: error.message, fix }] };
    }
  }

  async draw() {
    if (!this.file) return;
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    delete document.body.dataset.shown;
    document.body.classList.add("busy");
    byId("status").textContent = `Partitioning ${this.name}…`;
    const { body, diagnostics } = await this.post("picture", "json", signal);
    const view = body ? JSON.parse(await body.text()) : failure(diagnostics);
    if (!signal.aborted) await this.show(view);
  }

  async show(view) {
    for (const option of byId("format").options) option.disabled = !view.after && !["svg", "html"].includes(option.value);
    byId("format").value = view.after ? this.format : "html";
    document.body.classList.remove("busy");
    byId("status").textContent = byId("status").title = this.name + (this.example && this.file ? `, on ${this.topology}` : "");
    await viewer.show({ ...view, problems: view.problems.map(reworded) });
  }

  async download(format) {
    viewer.showProblems();
    if (format === "svg") return viewer.saveSvg();
    const stem = this.name.split(".")[0];
    const { body, diagnostics } = await this.post(format === "html" ? "picture" : "partition", format);
    if (body) save(body, `${stem}.partitioned.${EXTENSIONS[format] ?? format}`);
    // The picture's own warnings come with the error again.
    else viewer.showProblems(failure(diagnostics.filter((each) => each.severity === "error")).problems.map(reworded));
  }
}

const failure = (diagnostics) => ({ meshes: [], problems: diagnostics.map((diagnostic) => ({ diagnostic, stories: [] })) });
const reworded = (problem) => ({ ...problem, diagnostic: inPageTerms(problem.diagnostic) });

new Uploader(data.service);
