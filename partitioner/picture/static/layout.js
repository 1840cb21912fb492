// Asks Graphviz where things go. It is told only numbers and sizes, never a name.

const graphviz = Viz.instance();
const ruler = document.createElement("canvas").getContext("2d");
const POINTS_PER_INCH = 72;
const LONGEST_LABEL = 30;
const MOST_IN_A_ROW = 4;
const HEADING_HEIGHT = 24;

function widthOf(text, font) {
  ruler.font = `${font} system-ui, sans-serif`;
  return Math.ceil(ruler.measureText(text).width);
}

/** Keeps both ends, since the end of a long name tells most. */
function shortened(text, most = LONGEST_LABEL) {
  const letters = [...text];
  if (letters.length <= most) return text;
  return `${letters.slice(0, 8).join("")}…${letters.slice(9 - most).join("")}`;
}

/** Takes the enclosing scopes, which the boxes already show, off a name. */
function withoutScopes(label, item) {
  const scopes = [...ancestors(item)].filter((box) => box.role === "scope").reverse();
  return isLeaf(item) ? label.replace(scopes.map((box) => `${box.name}/`).join(""), "") : label;
}

/** Where an item stands in the graph's order. Constants, which may stand anywhere, do not count. */
function placeOf(item) {
  if (item.place === undefined) {
    const fed = item.leaves?.filter((leaf) => leaf.inputs.length) ?? [];
    item.place = (fed[fed.length >> 1] ?? item.leaves?.[0] ?? item).id;
  }
  return item.place;
}

const isPlain = ({ from, to }) => isLeaf(from) && isLeaf(to);
const isBackward = (edge) => !isPlain(edge) && placeOf(edge.from) > placeOf(edge.to);

/**
 * Folds are joined nearly each to each, which makes a layout wide and slow. Only the shortest
 * ways in and out of each fold shape it; its other edges are drawn when it is selected.
 */
function mainEdges(edges, items) {
  if (edges.length <= 1.2 * items) return edges;
  const length = (edge) => Math.abs(placeOf(edge.to) - placeOf(edge.from));
  const [entered, left] = [new Set(), new Set()];
  const sorted = edges.toSorted((a, b) => isBackward(a) - isBackward(b) || length(a) - length(b));
  return sorted.filter((edge) => {
    if (!isPlain(edge) && !edge.isTransfer && left.has(edge.from) && entered.has(edge.to)) return false;
    left.add(edge.from);
    entered.add(edge.to);
    return true;
  });
}

const unseenEdge = (from, to, weight) => `n_${from.id} -> n_${to.id} [style=invis, weight=${weight}];`;

/** Unseen edges that stack unrelated siblings in rows, where Graphviz would make one long row. */
function rowBreaks(drawing, edges) {
  const related = new Set(edges.filter(({ from, to }) => from.parent === to.parent).flatMap(({ from, to }) => [from, to]));
  return drawing.shown().filter((item) => item.open).flatMap((box) => {
    const hasRegions = box.children.some((item) => item.open);
    const row = box.children.filter((item) => !hasRegions && !item.open && !related.has(item));
    return row.slice(MOST_IN_A_ROW).map((item, index) => unseenEdge(row[index], item, 4));
  });
}

/** Unseen edges that put each function below the last, where it takes none of its width. */
function functionBreaks(drawing, edges) {
  const [entered, left] = [new Set(), new Set()];
  for (const edge of edges) {
    entered.add(isBackward(edge) ? edge.from : edge.to);
    left.add(isBackward(edge) ? edge.to : edge.from);
  }
  const ends = drawing.root.children.map((box) => {
    const nodes = (box.open ? drawing.shown(box) : [box]).filter((item) => !item.open);
    nodes.sort((a, b) => placeOf(a) - placeOf(b));
    return { tops: nodes.filter((item) => !entered.has(item)), bottom: nodes.findLast((item) => !left.has(item)) };
  }).filter(({ bottom }) => bottom);
  return ends.slice(1).flatMap(({ tops }, index) => tops.map((top, nth) => unseenEdge(ends[index].bottom, top, nth ? 0 : 1)));
}

/** A shape for each shown item, boxes first, and a path for each edge that was laid out. */
function layOut(viz, drawing) {
  const shapes = new Map();
  const lines = ["digraph { nodesep=0.2; ranksep=0.3; newrank=true; nslimit=8; mclimit=0.6;"];
  lines.push('node [shape=box, fixedsize=true, label=""]; edge [arrowsize=0.6];');
  const describe = (item) => {
    const look = lookOf(item);
    look.first = shortened(withoutScopes(look.first, item), item.open ? 60 : LONGEST_LABEL);
    look.second = shortened(look.second, 36);
    const width = Math.max(widthOf(look.first, "600 13px"), widthOf(look.second, "11.5px")) + 20;
    const height = look.second ? 40 : 28;
    shapes.set(item, { ...look, width, height });
    if (item.open && item.children.length) {
      const size = `width="${width}" height="${HEADING_HEIGHT - 8}"`;
      lines.push(`subgraph cluster_${item.id} { margin=12; labeljust=l;`);
      lines.push(`label=<<table border="0" fixedsize="true" ${size}><tr><td></td></tr></table>>;`);
      item.children.forEach(describe);
      lines.push("}");
    } else {
      lines.push(`n_${item.id} [width=${width / POINTS_PER_INCH}, height=${height / POINTS_PER_INCH}];`);
    }
  };
  drawing.root.children.forEach(describe);
  const edges = drawing.edges();
  const main = mainEdges(edges, shapes.size);
  for (const [index, edge] of main.entries()) {
    const [upper, lower, dir] = isBackward(edge) ? [edge.to, edge.from, "back"] : [edge.from, edge.to, "forward"];
    lines.push(`n_${upper.id} -> n_${lower.id} [id=${index}, dir=${dir}];`);
  }
  lines.push(...rowBreaks(drawing, edges), ...functionBreaks(drawing, main));
  const result = JSON.parse(viz.renderString(`${lines.join("\n")}}`, { format: "json0" }));

  const numbers = (text) => text.split(",").map(Number);
  const [, , width, height] = numbers(result.bb);
  const point = (text) => [numbers(text)[0], height - numbers(text)[1]];
  for (const object of result.objects ?? []) {
    const shape = shapes.get(drawing.items[object.name.split("_")[1]]);
    if (object.pos) {
      const [x, y] = point(object.pos);
      Object.assign(shape, { x: x - shape.width / 2, y: y - shape.height / 2 });
    } else {
      const [left, bottom, right, top] = numbers(object.bb);
      Object.assign(shape, { x: left, y: height - top, width: right - left, height: top - bottom });
    }
  }
  for (const { id, pos } of (result.edges ?? []).filter((edge) => edge.pos && edge.id)) {
    const [tip, ...curve] = pos.slice(2).split(" ").map(point);
    Object.assign(main[id], { tip, curve: pos.startsWith("s") ? curve.reverse() : curve });
  }
  return { width, height, shapes, edges };
}
