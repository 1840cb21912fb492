// What stands beside the graph: the problems, the selected item, and the mesh.

const MOST_LINKS = 12;
const MOST_PROBLEMS = 50;
const MOST_REPLICAS = 64;

const BOX_MEANINGS = {
  replicate: "Its contents run once for each replica, and the replicas run in parallel.",
  cluster: "Its contents are compiled together, as one program.",
  host: "Its contents run on each replica's host, and not on the TPU.",
  launch: "Its contents run on one device.",
  scope: "The ops whose names share this scope, folded for the picture.",
  run: "Neighbours in the graph's order, folded for the picture.",
};

const soft = (...children) => element("p", { className: "soft" }, ...children);
const link = (text, onclick) => element("button", { className: "link", type: "button", onclick }, text);

/** Messages put names in backticks. */
function prose(text) {
  const parts = text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return element("p", {}, ...parts);
}

/** The first sentence says where the node is, and each of the others is a step on its way. */
function storyElements(story) {
  const [first, ...steps] = story.match(/(?:`[^`]*`|[^.]|\.(?! ))+\.?/g);
  return [prose(first), element("ul", { className: "steps" }, ...steps.map((step) => element("li", {}, prose(step))))];
}

function links(heading, items, go) {
  if (!items.length) return [];
  const shown = items.slice(0, MOST_LINKS).map((item) => link(titleOf(item), () => go(item)));
  const more = items.length > MOST_LINKS ? [soft(`and ${items.length - MOST_LINKS} more`)] : [];
  return [element("h3", {}, heading), ...shown, ...more];
}

function problemElement({ code, severity, message, fix, place }, ...more) {
  const where = place?.pointer ?? (place?.line && `line ${place.line}, column ${place.column}`);
  return element("div", { className: `problem ${severity}` },
    element("b", {}, code), prose(message), prose(fix), ...(where ? [soft(`At ${where}`)] : []), ...more);
}

function showProblems(problems, drawing, go) {
  const errors = problems.filter((each) => each.diagnostic.severity === "error").length;
  const counts = [[errors, "error"], [problems.length - errors, "warning"]].filter(([n]) => n);
  const cards = problems.slice(0, MOST_PROBLEMS).map(({ diagnostic, stories }) =>
    problemElement(diagnostic, ...links("Nodes", stories.map((story) => drawing.withStory(story)[0]), go)));
  const heading = element("h2", {}, counts.map(([n, noun]) => counted(n, noun)).join(", "));
  const more = problems.length > MOST_PROBLEMS ? [soft(`These are the first ${MOST_PROBLEMS}.`)] : [];
  byId("problems").replaceChildren(...(cards.length ? [heading, ...cards, ...more] : []));
}

function showHint() {
  byId("details").replaceChildren(
    element("h2", {}, "Why is it there?"),
    soft("Click a node to see where it went, and why. Click a stacked box to open it, and its heading to close it."),
    soft("Between stacked boxes only the nearest edges are drawn. Select a node to see all of its own."),
    soft("Drag or scroll to pan. Ctrl and scroll, or pinch, to zoom."));
}

function showDetails(view, drawing, item, go, related) {
  const parts = [element("h2", {}, titleOf(item))];
  if (isLeaf(item)) {
    const find = (ids) => ids.map((id) => drawing.items[id]);
    const users = drawing.leaves.filter((leaf) => leaf.inputs.includes(item.id) || leaf.controls.includes(item.id));
    const callees = drawing.items.filter((each) => each.role === "function" && item.calls.includes(each.name));
    const problems = view.problems.filter((each) => each.stories.includes(item.story));
    parts.push(soft([item.op || "argument", item.note].filter(Boolean).join(" · ")));
    if (view.stories[item.story]) parts.push(...storyElements(view.stories[item.story]));
    parts.push(
      ...problems.slice(0, MOST_PROBLEMS).map((each) => problemElement(each.diagnostic)),
      ...links("Inputs", find(item.inputs), go), ...links("Waits for", find(item.controls), go),
      ...links("Receives from", find(item.transfers), go),
      ...links("Sends to", drawing.leaves.filter((leaf) => leaf.transfers.includes(item.id)), go),
      ...links("Used by", users, go), ...links("Calls", callees, go), ...related);
  } else {
    parts.push(soft([sizeOf(item), ["host", "cluster"].includes(item.role) && item.note].filter(Boolean).join(" · ")));
    if (BOX_MEANINGS[item.role]) parts.push(prose(BOX_MEANINGS[item.role]));
    const kinds = kindsIn(item).slice(0, 8).map(([kind, n]) => `${n.toLocaleString("en")} ${kind}`);
    parts.push(element("h3", {}, "Commonest"), kinds.join(", "));
  }
  parts.push(...links("Inside", [...ancestors(item)].reverse().filter((box) => box.role !== "run"), go));
  byId("details").replaceChildren(...parts);
}

function showMeshes(meshes) {
  byId("meshes").replaceChildren(...meshes.flatMap((mesh, index) => [
    ...(index ? [] : [element("h2", {}, "Replicas on the TPU mesh")]),
    soft(element("code", {}, mesh.cluster), ` · ${counted(mesh.replicas, "replica")}`),
    ...(mesh.cores.length ? meshElements(mesh) : unplacedElements(mesh)),
  ]));
}

function unplacedElements({ replicas }) {
  const cores = Array.from({ length: Math.min(replicas, MOST_REPLICAS) }, (_, index) =>
    element("span", { className: "core" }, String(index)));
  return [
    element("div", { className: "replicas" }, ...cores, replicas > MOST_REPLICAS ? "…" : ""),
    soft("Not placed: that takes a topology, or a slice such as v3-8."),
  ];
}

/** A grid of chips for each z. Pointing at a core lights all the cores of its replica. */
function meshElements({ cores, assigned }) {
  const owners = new Map(assigned.flatMap((places, replica) => places.map((at) => [String(at), replica])));
  const [planes, chips, cells] = [new Map(), new Map(), []];
  const light = (replica) => cells.forEach(([cell, owner]) => cell.classList.toggle("lit", owner === replica));
  for (const [at, host] of cores.toSorted((a, b) => a[0][2] - b[0][2] || a[0][3] - b[0][3])) {
    const [x, y, z, number] = at;
    const key = String([x, y, z]);
    if (!planes.has(z)) planes.set(z, element("div", { className: "mesh" }));
    if (!chips.has(key)) {
      chips.set(key, planes.get(z).appendChild(element("div", { className: host % 2 ? "chip odd" : "chip" })));
      chips.get(key).style.gridArea = `${y + 1} / ${x + 1}`;
    }
    const replica = owners.get(String(at));
    const isUsed = replica !== undefined;
    const title = `${isUsed ? `Replica ${replica}` : "Unused"}: chip (${x}, ${y}, ${z}), core ${number}, host ${host}`;
    const cell = element("span", { className: isUsed ? "core used" : "core", title }, String(replica ?? ""));
    if (isUsed) Object.assign(cell, { onpointerenter: () => light(replica), onpointerleave: () => light(null) });
    cells.push([chips.get(key).appendChild(cell), replica]);
  }
  const hosts = new Set(cores.map(([, host]) => host)).size;
  return [
    ...[...planes].flatMap(([z, plane]) => (planes.size > 1 ? [element("h3", {}, `z = ${z}`), plane] : [plane])),
    soft(`Each number is a replica. They use ${owners.size} of ${counted(cores.length, "core")} on ${counted(chips.size, "chip")}, ${counted(hosts, "host")}.`),
  ];
}
