// Asks Graphviz where things go. It is told only numbers and sizes, never a name.

const graphviz = Viz.instance();
const ruler = document.createElement("canvas").getContext("2d");
const POINTS_PER_INCH = 72;
const LONGEST_LABEL = 30;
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

/**
 * Folds are joined nearly each to each, which makes a layout wide and slow. Only the shortest
 * ways in and out of each item shape it; the other edges are drawn when the item is selected.
 */
function mainEdges(edges, items) {
  const start = (item) => (item.leaves ? (item.leaves[item.leaves.length >> 1]?.id ?? 0) : item.id);
  if (edges.length <= 1.4 * items) return edges;
  const length = (edge) => Math.abs(start(edge.to) - start(edge.from));
  const entered = new Set();
  const left = new Set();
  return edges.toSorted((a, b) => length(a) - length(b)).filter(({ from, to }) => {
    const isPlain = isLeaf(from) && isLeaf(to);
    if (!isPlain && left.has(from) && entered.has(to)) return false;
    left.add(from);
    entered.add(to);
    return true;
  });
}

/** A shape for each shown item, boxes first, and a path for each edge that was laid out. */
function layOut(viz, drawing) {
  const shapes = new Map();
  const lines = ["digraph { nodesep=0.2; ranksep=0.34; newrank=true; nslimit=8; mclimit=0.6;"];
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
  main.forEach(({ from, to }, index) => lines.push(`n_${from.id} -> n_${to.id} [id=${index}];`));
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
  for (const { id, pos } of (result.edges ?? []).filter((edge) => edge.pos)) {
    const [tip, ...curve] = pos.replace("e,", "").split(" ").map(point);
    Object.assign(main[id], { tip, curve });
  }
  return { width, height, shapes, edges };
}
