// Only on the service's page: sends a graph to the service, and fetches downloads from it.

const EXTENSIONS = { graphdef: "pb", "graphdef-json": "graphdef.json", "graphdef-text": "pbtxt" };

class Uploader {
  constructor(service) {
    this.service = service;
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
      if (event.type === "drop") this.openFile(event.dataTransfer.files[0]);
    };
  }

  openFile(file) {
    if (!file) return;
    if (this.lentTopology) byId("topology").value = this.lentTopology = "";
    byId("example").value = byId("file").value = "";
    this.file = file;
    this.draw();
  }

  /** An example borrows a slice to show the mesh. The user's next file must not inherit it. */
  openExample(title) {
    if (!title) return;
    if (!byId("topology").value) byId("topology").value = this.lentTopology = this.service.exampleTopology;
    for (const input of byId("more").querySelectorAll("input")) input.value = "";
    byId("example").value = title;
    this.file = new File([this.service.examples[title]], title);
    this.draw();
  }

  /** The response, or else the diagnostics that say why there is none. */
  async post(operation, format, signal) {
    const query = new URLSearchParams({ format, pipeline: byId("pipeline").value, topology: byId("topology").value.trim() });
    for (const { name, value } of byId("more").querySelectorAll("input")) {
      if (value.trim()) query.set(name, value.trim());
    }
    const token = byId("token").value.trim();
    const headers = { "Content-Type": "application/octet-stream", ...(token && { Authorization: `Bearer ${token}` }) };
    try {
      const response = await fetch(`v1/${operation}?${query}`, { method: "POST", body: this.file, headers, signal });
      const body = await response.blob();
      if (response.ok) return { body };
      if (!body.type.startsWith("application/problem+json")) throw new Error(`HTTP status ${response.status}`);
      return JSON.parse(await body.text());
    } catch (error) {
      const fix = "Check that the service is running. If the file has changed, open it again.";
      return { diagnostics: [{ code: "No answer", severity: "error", message: error.message, fix }] };
    }
  }

  async draw() {
    if (byId("topology").value !== this.lentTopology) this.lentTopology = "";
    if (!this.file) return;
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    delete document.body.dataset.shown;
    document.body.classList.add("busy");
    byId("status").textContent = `Partitioning ${this.file.name}…`;
    const { body, diagnostics } = await this.post("picture", "json", signal);
    const view = body ? JSON.parse(await body.text()) : { meshes: [], problems: asProblems(diagnostics) };
    if (signal.aborted) return;
    for (const option of byId("format").options) option.disabled = !view.after && !["svg", "html"].includes(option.value);
    byId("format").value = view.after ? this.format : "html";
    document.body.classList.remove("busy");
    byId("status").textContent = this.file.name;
    await viewer.show(view);
  }

  async download(format) {
    if (format === "svg") return viewer.saveSvg();
    const stem = this.file.name.split(".")[0];
    const { body, diagnostics } = await this.post(format === "html" ? "picture" : "partition", format);
    if (body) save(body, `${stem}.partitioned.${EXTENSIONS[format] ?? format}`);
    else showProblems(asProblems(diagnostics));
  }
}

const asProblems = (diagnostics) => diagnostics.map((diagnostic) => ({ diagnostic, stories: [] }));

new Uploader(data.service);
