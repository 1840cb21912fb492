// Ties the panes, the sidebar and the search together.

class Viewer {
  constructor() {
    [this.before, this.after] = ["before", "after"].map((id) => new Pane(byId(id), (pane, item) => this.select(pane, item)));
    this.search = new Search((pane, item) => this.go(pane, item));
    byId("download").onclick = () => this.saveSvg();
  }

  get panes() {
    return [this.before, this.after].filter((pane) => pane.drawing);
  }

  /** `view.before` is null if the input could not be read: then there are only problems. */
  async show(view) {
    const viz = await graphviz;
    this.view = view;
    this.before.section.hidden = !view.before;
    this.after.section.hidden = !view.after;
    byId("welcome").hidden = !!view.before;
    for (const id of ["saving", "finder", "details", "legend"]) byId(id).hidden = !view.before;
    document.querySelector("aside").hidden = false;
    for (const [pane, rows] of [[this.before, view.before], [this.after, view.after]]) {
      const drawing = rows && new Drawing(rows, view.problems);
      const remark = pane === this.after ? view.pipeline : view.after ? "" : "refused";
      pane.show(viz, drawing, drawing && [sizeOf(drawing), remark].filter(Boolean).join(" · "));
    }
    this.search.index(this.panes);
    showProblems(view.problems, this.before.drawing, (item) => this.go(this.before, item));
    showMeshes(view.meshes);
    showHint();
    document.body.dataset.shown = view.after ? "answer" : view.before ? "refusal" : "failure";
  }

  go(pane, item) {
    pane.reveal(item);
    this.select(pane, item);
  }

  /** The other pane follows, to whatever there stands for the same node. */
  select(source, item) {
    for (const pane of this.panes) {
      const kin = pane.drawing.withStory(item.story);
      const twin = kin.find((each) => each.move) ?? kin.find((each) => each.op === item.op) ?? kin[0];
      if (pane !== source && twin) pane.reveal(twin);
      pane.mark(pane === source ? [item, ...kin] : kin);
    }
    showDetails(this.view, source.drawing, item, (next) => this.go(source, next));
  }

  saveSvg() {
    const pane = this.panes.findLast((each) => each.section.offsetWidth);
    save(new Blob([pane.toSvg()], { type: "image/svg+xml" }), `${pane.section.id}.svg`);
  }
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const data = JSON.parse(byId("data").textContent);
const viewer = new Viewer();
if (data.view) viewer.show(data.view);
