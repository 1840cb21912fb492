// A drawing as a tree of items, and which of its boxes are open. See model.py for the data.

const FOLDS = ["scope", "run"];
const ENDS = ["func.return", "tf_executor.fetch"];
const EXECUTES = ["tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables"];
const SMALL_DRAWING_ITEMS = 40;
const MOST_SHOWN_ITEMS = 250;

const byId = (id) => document.getElementById(id);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const shortKind = (op) => op.replace(/^(tf|tf_executor|tf_device|func)\./, "");
const hasError = (item) => item.isBlamed && item.severity === "error";
const isLeaf = (item) => item.role === "op" || item.role === "argument";

/** Strings among the children become text nodes: this page never parses markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function* ancestors(item) {
  for (let box = item.parent; box.parent; box = box.parent) yield box;
}

class Drawing {
  constructor(rows, problems) {
    this.root = { children: [], open: true };
    this.items = rows.map((row, id) => {
      const [parent, role, name, op, note, tint, move, story, inputs, controls, calls, transfers] = row;
      return { id, parent, role, name, op, note, tint, move, story, inputs, controls, calls, transfers };
    });
    for (const box of this.items.filter((item) => !isLeaf(item))) {
      Object.assign(box, { children: [], leaves: [], open: false });
    }
    for (const item of this.items) {
      item.parent = this.items[item.parent] ?? this.root;
      item.parent.children.push(item);
    }
    this.leaves = this.items.filter(isLeaf);
    this.byStory = new Map();
    for (const leaf of this.leaves) {
      for (const box of ancestors(leaf)) box.leaves.push(leaf);
    }
    for (const item of this.items.filter((each) => each.story >= 0)) {
      if (!this.byStory.has(item.story)) this.byStory.set(item.story, []);
      this.byStory.get(item.story).push(item);
    }
    for (const { diagnostic, stories } of problems) {
      for (const blamed of stories.flatMap((story) => this.withStory(story))) {
        blamed.isBlamed = true;
        for (const item of [blamed, ...ancestors(blamed)]) {
          if (item.severity !== "error") item.severity = diagnostic.severity;
        }
      }
    }
    this.isSmall = this.items.length <= SMALL_DRAWING_ITEMS;
    this.focus = this.findFocus();
  }

  withStory(story) {
    return this.byStory.get(story) ?? [];
  }

  /** The largest cluster, or the op that runs it, or the innermost box with most of its ops. */
  findFocus() {
    const clusters = this.items.filter((item) => item.role === "cluster");
    if (clusters.length) return clusters.reduce((a, b) => (b.leaves.length > a.leaves.length ? b : a));
    const execute = this.leaves.find((leaf) => EXECUTES.includes(leaf.op));
    if (execute) return execute.parent.leaves.every((leaf) => EXECUTES.includes(leaf.op)) ? execute.parent : execute;
    const weight = (box) => box.leaves?.filter((leaf) => leaf.tint === "tpu").length ?? 0;
    const heaviest = (box) => box.children.reduce((a, b) => (weight(b) > weight(a) ? b : a), box.children[0]);
    let focus = heaviest(this.root);
    while (focus?.children?.length && weight(heaviest(focus)) > 0.9 * weight(focus)) focus = heaviest(focus);
    return focus;
  }

  /** Opens the way to the focus and to the first errors, and regions while `most` items are shown. */
  reset(most) {
    for (const item of this.items) item.open = this.isSmall && !isLeaf(item);
    this.opened = [];
    const way = this.focus ? [...ancestors(this.focus)].reverse() : [];
    for (const box of way) box.open = true;
    if (this.focus?.role === "function") this.focus.open = true;
    let shown = this.shown().length;
    const queue = [this.focus ?? this.root, ...(way[0] ? this.shown(way[0]) : this.focus?.children ?? [])];
    for (const box of queue) {
      if (box.open || isLeaf(box) || shown + box.children.length > most) continue;
      if (FOLDS.includes(box.role) && box.parent.children.length > 1 && box !== this.focus) continue;
      box.open = true;
      shown += box.children.length;
      queue.push(...box.children);
    }
    const blamed = this.items.filter(hasError);
    for (const item of blamed.slice(0, 4)) this.reveal(item);
  }

  /** Opens the boxes, and closes those opened longest ago if the layout would get slow. */
  open(...boxes) {
    const closed = boxes.filter((box) => !box.open);
    for (const box of closed) box.open = true;
    this.opened.push(...closed);
    const needed = new Set(boxes.flatMap((box) => [box, ...ancestors(box)]));
    for (const old of this.opened.filter((box) => !needed.has(box))) {
      if (this.shown().length <= MOST_SHOWN_ITEMS) break;
      old.open = false;
    }
    this.opened = this.opened.filter((box) => box.open);
    return closed.length > 0;
  }

  /** Whether anything had to be opened. */
  reveal(item) {
    return this.open(...ancestors(item));
  }

  /** Each box comes before its contents. */
  shown(box = this.root) {
    return box.children.flatMap((item) => (item.open ? [item, ...this.shown(item)] : [item]));
  }

  /** The edges between what is shown. One stands for all that join the same two items. */
  edges() {
    const faces = new Map();
    for (const item of this.shown().filter((each) => !each.open)) {
      for (const leaf of item.leaves ?? [item]) faces.set(leaf.id, item);
    }
    const edges = new Map();
    for (const leaf of this.leaves) {
      const to = faces.get(leaf.id);
      for (const sources of [leaf.inputs, leaf.controls, leaf.transfers]) {
        for (const source of sources) {
          const from = faces.get(source);
          if (from === to) continue;
          const isTransfer = sources === leaf.transfers;
          const key = 2 * (from.id * this.items.length + to.id) + isTransfer;
          if (!edges.has(key)) edges.set(key, { from, to, values: 0, isTransfer });
          if (sources === leaf.inputs) edges.get(key).values += 1;
        }
      }
    }
    return [...edges.values()];
  }
}

/** The kinds of the ops in a box and their numbers, the commonest first. */
function kindsIn(box) {
  const counts = new Map();
  for (const leaf of box.leaves) {
    const kind = shortKind(leaf.op) || "argument";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function sizeOf(box) {
  const ops = box.leaves.filter((leaf) => leaf.role === "op" && !ENDS.includes(leaf.op)).length;
  return box.leaves[0]?.role === "argument" && !ops ? counted(box.leaves.length, "argument") : counted(ops, "op");
}

function titleOf(item) {
  const { role, name, op, note } = item;
  if (isLeaf(item)) return name || shortKind(op);
  if (role === "scope") return `${name}/`;
  if (role === "run") {
    if (name) return name;
    if (item.children.every((each) => each.role === "function")) return "functions";
    const kinds = kindsIn(item).map(([kind]) => (kind === "argument" ? "arguments" : kind));
    const isMoved = item.leaves.filter((leaf) => leaf.move).length > item.leaves.length / 2;
    const dull = isMoved ? ["Const"] : ["Const", "ReadVariableOp"];
    const telling = kinds.toSorted((a, b) => dull.includes(a) - dull.includes(b));
    const shown = telling.slice(0, telling.slice(0, 2).join("").length > 14 ? 1 : 2);
    return shown.join(", ") + (kinds.length > shown.length ? ", …" : "");
  }
  if (role === "replicate") return `replicate · ${note}`;
  if (role === "host") return "host region";
  if (role === "launch") return `on ${note}`;
  return [role === "region" ? shortKind(op) : role, name].filter(Boolean).join(" ");
}

/** The two lines of an item, and the classes that colour it. A fold takes after most of its ops. */
function lookOf(item) {
  const severity = (item.isBlamed || !item.open) && item.severity;
  const alert = severity ? "! " : "";
  const classes = ["item", item.role, item.open && "open", severity];
  if (isLeaf(item)) {
    const arrow = { hoisted: "↑ ", sunk: "↓ " }[item.move] ?? "";
    const kind = item.role === "argument" ? "argument" : item.name && shortKind(item.op);
    const second = [shortened(kind, 22), item.move].filter(Boolean).join(" · ");
    return { first: alert + arrow + titleOf(item), second, classes: [...classes, item.tint, item.move] };
  }
  if (item.open) return { first: `${alert}− ${titleOf(item)}`, second: "", classes };
  const facts = [sizeOf(item)];
  for (const [key, value, arrow] of [["tint", "tpu"], ["tint", "host"], ["move", "hoisted", "↑"], ["move", "sunk", "↓"]]) {
    const n = item.leaves.filter((leaf) => leaf[key] === value).length;
    if (arrow && n) facts.push(`${arrow} ${n.toLocaleString("en")}${facts.length > 1 ? "" : ` ${value}`}`);
    if (FOLDS.includes(item.role) && n > item.leaves.length / (arrow ? 3 : 2)) classes.push(value);
  }
  const transfers = item.leaves.filter((leaf) => leaf.tint === "transfer").length;
  if (transfers && facts.length === 1) facts.push(counted(transfers, "transfer"));
  return { first: `${alert}+ ${titleOf(item)}`, second: facts.join(" · "), classes };
}
