// One drawing on the screen: its SVG, and panning, zooming and clicking in it.

const SVG = "http://www.w3.org/2000/svg";
const LEGIBLE_SCALE = 0.85;
const SMALLEST_FIRST_SCALE = 0.75;
const SMALLEST_BOX_SCALE = 0.5;
const FIRST_VIEW_ITEMS = [40, 24, 16, 0];

function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function edgeElement({ curve, tip, values, isTransfer }) {
  const [x, y] = curve.at(-1);
  const [dx, dy] = [(tip[0] - x) / 2, (tip[1] - y) / 2];
  const kind = isTransfer ? "transfer" : values > 1 ? "many" : values ? "" : "control";
  return svgElement("g", { class: `edge ${kind}` },
    svgElement("path", { class: "shaft", d: `M${curve[0]}C${curve.slice(1).join(" ")}` }),
    svgElement("path", { class: "tip", d: `M${tip}L${x - dy},${y + dx} ${x + dy},${y - dx}Z` }));
}

/** A plain curve, for an edge that took no part in the layout. */
function directRoute(from, to) {
  const start = [from.x + from.width / 2, from.y + from.height];
  const tip = [to.x + to.width / 2, to.y];
  const bend = Math.max(30, Math.abs(tip[1] - start[1]) / 3);
  return { tip, curve: [start, [start[0], start[1] + bend], [tip[0], tip[1] - bend], [tip[0], tip[1] - 7]] };
}

function itemElement(item, { x, y, width, height, first, second, classes }) {
  const group = svgElement("g", {
    class: classes.filter(Boolean).join(" "), transform: `translate(${x},${y})`, tabindex: 0, role: "button",
  }, svgElement("title", {}, titleOf(item)));
  const rx = item.role === "argument" ? 14 : 7;
  if (!isLeaf(item)) group.setAttribute("aria-expanded", item.open);
  if (!isLeaf(item) && !item.open) group.append(svgElement("rect", { class: "behind", x: 3, y: 3, width, height, rx }));
  group.append(svgElement("rect", { width, height, rx }));
  if (item.open) {
    group.append(svgElement("rect", { class: "handle", width, height: HEADING_HEIGHT }));
  } else {
    const centred = { x: width / 2, "text-anchor": "middle" };
    group.append(svgElement("text", { ...centred, y: second ? 17 : 18.5 }, first));
    if (second) group.append(svgElement("text", { ...centred, y: 32, class: "second" }, second));
  }
  return group;
}

/** An open box lies under the edges, and its heading over them. */
function headingElement({ x, y, first, classes }) {
  const attributes = { class: `heading ${classes.filter(Boolean).join(" ")}`, "aria-hidden": true };
  return svgElement("g", attributes, svgElement("text", { x: x + 10, y: y + 18 }, first));
}

class Pane {
  constructor(section, onSelect) {
    section.append(byId("pane").content.cloneNode(true));
    Object.assign(this, { section, onSelect, canvas: section.querySelector("svg"), selected: [] });
    section.querySelector("h2").textContent = section.ariaLabel;
    const actions = {
      in: () => this.zoom(1.3),
      out: () => this.zoom(1 / 1.3),
      fit: () => this.fit(),
      reset: () => {
        this.unfold(this.canvas.clientWidth);
        this.frame();
      },
      widen: (button) => { button.ariaPressed = section.classList.toggle("wide"); },
    };
    for (const button of section.querySelectorAll("[data-do]")) {
      button.onclick = () => actions[button.dataset.do](button);
    }
    this.listen();
    new ResizeObserver(() => this.drawing && this.refit?.()).observe(section);
  }

  /** `room` is the width that the pane can count on. Call `frame` once every pane has its width. */
  show(viz, drawing, remark, room) {
    Object.assign(this, { viz, drawing, selected: [], refit: null });
    if (!drawing) return;
    this.section.querySelector(".size").textContent = sizeOf(drawing);
    this.section.querySelector(".remark").textContent = remark && `· ${remark}`;
    this.unfold(room);
    // The wider drawing gets more of the window.
    this.section.style.flexGrow = Math.max(400, Math.min(800, this.layout.width));
  }

  /** Opens as much as can be read in that width. */
  unfold(room) {
    for (const most of FIRST_VIEW_ITEMS) {
      this.drawing.reset(most);
      this.draw();
      const outermost = this.drawing.focus && [this.drawing.focus, ...ancestors(this.drawing.focus)].at(-1);
      const { width } = this.layout.shapes.get(outermost) ?? this.layout;
      if (this.drawing.isSmall || width * SMALLEST_FIRST_SCALE <= room - 24) break;
    }
  }

  /** Shows as much around the first error, or else the focus, as fits at a readable size. */
  frame() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const { shapes } = this.layout;
    const focus = [...shapes.keys()].find(hasError) ?? this.drawing.focus;
    const around = (focus ? [focus, ...ancestors(focus)] : []).map((item) => shapes.get(item)).filter(Boolean);
    const areas = [...around, { x: 0, y: 0, width: this.layout.width, height: this.layout.height }];
    const fitting = (area) => Math.min(1.1, (width - 24) / area.width, (height - 24) / area.height);
    const area = areas.findLast((each) => fitting(each) >= SMALLEST_FIRST_SCALE) ?? areas[0];
    const isWhole = area === areas.at(-1) || area === around.at(-1);
    const scale = isWhole ? Math.max(fitting(area), SMALLEST_FIRST_SCALE) : SMALLEST_FIRST_SCALE;
    // Along each axis, the outermost area that fits is centred. One that is too long shows its start.
    const offset = (start, size, room) => {
      const chosen = areas.findLast((each) => each[size] * scale <= room - 23) ?? areas[0];
      return Math.max(12, (room - chosen[size] * scale) / 2) - chosen[start] * scale;
    };
    this.move(offset("x", "width", width), offset("y", "height", height), scale);
    this.refit = this.frame;
  }

  draw() {
    this.layout = layOut(this.viz, this.drawing);
    const [boxes, nodes] = [[], []];
    for (const [item, shape] of this.layout.shapes) {
      shape.element = itemElement(item, shape);
      const target = shape.element.querySelector(".handle") ?? shape.element;
      target.onclick = () => this.wasDragged || this.activate(item);
      shape.element.onkeydown = (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.activate(item);
        this.layout.shapes.get(item).element.focus({ preventScroll: true });
      };
      shape.element.onkeyup = (event) => event.key === "Tab" && this.bringIntoView(item);
      (item.open ? boxes : nodes).push(shape.element);
      if (item.open) nodes.push(headingElement(shape));
    }
    const routed = this.layout.edges.filter((edge) => edge.curve);
    this.highlights = svgElement("g");
    this.canvas.firstChild.replaceChildren(...boxes, ...routed.map(edgeElement), this.highlights, ...nodes);
    this.mark(this.selected);
  }

  activate(item) {
    if (!isLeaf(item)) {
      const old = this.layout.shapes.get(item);
      if (item.open) item.open = false;
      else this.drawing.open(item);
      this.draw();
      // The box's top stays where it was clicked, as far as the box then fits.
      const now = this.layout.shapes.get(item);
      const { x, y, scale } = this.view;
      this.move(x + (old.x + old.width / 2 - now.x - now.width / 2) * scale, y + (old.y - now.y) * scale, scale);
      this.bringIntoView(item);
    }
    this.onSelect(this, item);
  }

  /** Outlines the items, or the closed boxes that hold them, and their edges. */
  mark(items) {
    this.selected = items;
    const { shapes, edges } = this.layout;
    const faces = new Set(items.map((item) => [item, ...ancestors(item)].find((each) => shapes.has(each))));
    for (const [item, shape] of shapes) shape.element.classList.toggle("selected", faces.has(item));
    this.highlights.replaceChildren();
    for (const edge of edges.filter(({ from, to }) => items.includes(from) || items.includes(to))) {
      const route = edge.curve ? {} : directRoute(shapes.get(edge.from), shapes.get(edge.to));
      this.highlights.appendChild(edgeElement({ ...edge, ...route })).classList.add("selected");
    }
  }

  reveal(item) {
    if (this.drawing.reveal(item)) this.draw();
    this.bringIntoView(item);
  }

  bringIntoView(item) {
    const shape = this.layout.shapes.get(item);
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!width) return;
    const fitting = Math.min((width - 32) / shape.width, (height - 32) / shape.height);
    const scale = Math.max(Math.min(Math.max(this.view.scale, LEGIBLE_SCALE), fitting), SMALLEST_BOX_SCALE);
    const placed = (offset, start, size, room) => {
      const isInside = offset + start * scale >= 0 && offset + (start + size) * scale <= room;
      return isInside && scale === this.view.scale ? offset : room / 2 - (start + size / 2) * scale;
    };
    const y = Math.max(placed(this.view.y, shape.y, shape.height, height), 16 - shape.y * scale);
    this.move(placed(this.view.x, shape.x, shape.width, width), y, scale);
  }

  fit() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const size = this.layout;
    const scale = Math.max(0.02, Math.min(1.1, (width - 24) / size.width, (height - 24) / size.height));
    this.move((width - size.width * scale) / 2, Math.max(12, (height - size.height * scale) / 2), scale);
    this.refit = this.fit;
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const scale = Math.min(3, Math.max(0.02, this.view.scale * factor));
    const ratio = scale / this.view.scale;
    this.move(x - (x - this.view.x) * ratio, y - (y - this.view.y) * ratio, scale);
  }

  pan(dx, dy) {
    this.move(this.view.x + dx, this.view.y + dy, this.view.scale);
  }

  move(x, y, scale) {
    this.view = { x, y, scale };
    this.refit = null; // Until the user moves the view, it follows the pane's size.
    this.canvas.firstChild.setAttribute("transform", `translate(${x},${y}) scale(${scale})`);
  }

  listen() {
    const { canvas } = this;
    let last = null;
    canvas.onpointerdown = (event) => { [last, this.wasDragged] = [event, false]; };
    canvas.onpointermove = (event) => {
      if (!last || !event.buttons) return;
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!this.wasDragged && Math.hypot(dx, dy) < 4) return;
      canvas.setPointerCapture(event.pointerId);
      [last, this.wasDragged] = [event, true];
      this.pan(dx, dy);
    };
    canvas.onpointerup = () => { last = null; };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = canvas.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), event.clientX - left, event.clientY - top);
      else this.pan(-event.deltaX, -event.deltaY);
    }, { passive: false });
    canvas.onkeydown = (event) => {
      const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
      const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
      if (event.ctrlKey || event.metaKey || !(step || factor)) return;
      event.preventDefault();
      if (step) this.pan(...step);
      else this.zoom(factor);
    };
  }

  /** The drawing as it is now folded, as a file of its own. */
  toSvg() {
    const { width, height } = this.layout;
    const content = this.canvas.firstChild.cloneNode(true);
    content.removeAttribute("transform");
    // XML cannot hold control characters, even as references.
    const text = new XMLSerializer().serializeToString(content).toWellFormed().replace(/[\0-\x1f\ufffe\uffff]/g, "\ufffd");
    const style = new XMLSerializer().serializeToString(new Text(byId("style").textContent));
    return `<svg xmlns="${SVG}" viewBox="-8 -8 ${width + 16} ${height + 16}"><style>${style}</style>${text}</svg>`;
  }
}
