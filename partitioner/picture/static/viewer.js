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
    const width = document.querySelector("main").clientWidth;
    const isStacked = getComputedStyle(document.querySelector("main")).flexDirection === "column";
    const room = isStacked ? width : (width - document.querySelector("aside").offsetWidth) * (view.after ? 0.6 : 1);
    for (const [pane, rows] of [[this.before, view.before], [this.after, view.after]]) {
      const remark = pane === this.after ? view.pipeline : view.after ? "" : "refused";
      pane.show(viz, rows && new Drawing(rows, view.problems), remark, room);
    }
    for (const pane of this.panes) pane.frame();
    this.search.index(this.panes);
    this.showProblems();
    showMeshes(view.meshes);
    showHint();
    document.body.dataset.shown = view.after ? "answer" : view.before ? "refusal" : "failure";
  }

  /** Those of the view, after any that are not about the picture. */
  showProblems(others = []) {
    showProblems([...others, ...this.view.problems], this.before.drawing, (item) => this.go(this.before, item));
  }

  go(pane, item) {
    pane.reveal(item);
    this.select(pane, item);
  }

  /** The ops that passes made for a user's node, or the nodes that an op was made for. */
  related(item) {
    const { made_for: madeFor } = this.view;
    const stories = madeFor[item.story] ?? Object.keys(madeFor).filter((story) => madeFor[story].includes(item.story));
    const pane = item.story in madeFor ? this.before : this.after;
    return { pane, items: stories.flatMap((story) => pane.drawing.withStory(Number(story))) };
  }

  /** The other pane follows, to whatever there stands for the same node. */
  select(source, item) {
    const related = this.related(item);
    for (const pane of this.panes) {
      const own = pane.drawing.withStory(item.story);
      const kin = own.length || pane !== related.pane ? own : related.items;
      const twin = own.find((each) => each.move) ?? kin.find((each) => each.op === item.op || EXECUTES.includes(each.op)) ?? kin[0];
      if (pane !== source && twin) pane.reveal(twin);
      pane.mark(pane === source ? [item, ...kin] : kin);
    }
    const heading = related.pane === this.before ? "Made for" : "Ops made for it";
    const more = links(heading, related.items, (next) => this.go(related.pane, next));
    showDetails(this.view, source.drawing, item, (next) => this.go(source, next), more);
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
