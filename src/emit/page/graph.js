// Draws the stages. dagre says where the boxes and the labels go.
const box = { width: 184, height: 96 };
const labelHeight = 16;
// Beyond this the layout would take many seconds.
const mostStagesLaidOut = 400;

const routeOf = (edge) => edge.distribution + (edge.keys.length > 0 ? `(${edge.keys.join(", ")})` : "");

function addBox(stage, totalCost, heaviest) {
  const kinds = { parallel: stage.parallel, heaviest: stage === heaviest, unbounded: stage.unbounded };
  const element = add($("canvas"), "button", { id: `stage${stage.id}`, class: "stage", "aria-pressed": false });
  for (const [kind, holds] of Object.entries(kinds)) element.classList.toggle(kind, holds);
  const share = totalCost > 0 ? (100 * stage.cost) / totalCost : 0;
  const lines = [
    ["title", `Stage ${stage.id}${stage === heaviest ? " · heaviest" : ""}`],
    ["operators", stage.operators.join(", ")],
    ["tables", stage.tables.join(", ")],
    ["figures", `~${stage.rows} · cost ${stage.costText} (${Math.round(share)}%)`],
    ["memory", `memory: ${stage.memory}`],
  ];
  if (stage.actual) lines.push(["actual", `actual: ${stage.actual.rows} · ${stage.actual.peak}`]);
  for (const [name, text] of lines) addWords(add(element, "span", { class: name }), text);
  add(element, "span", { class: "bar", style: `width: ${share}%` });
  element.title = lines.map(([, text]) => text).filter(Boolean).join("\n");
  element.setAttribute("aria-label", element.title.replaceAll("\n", "; "));
  Object.assign(element.style, { width: `${box.width}px`, height: `${box.height}px` });
  return element;
}

function place(element, { x, y, width, height }) {
  Object.assign(element.style, { left: `${x - width / 2}px`, top: `${y - height / 2}px`, width: `${width}px` });
}

// dagre keeps a gap for an edge in each row that it passes. The edge goes straight up through those, and moves sideways
// only between rows, where there is no box.
function pathThrough(points, rowsOfBoxes) {
  const halfHeightAt = (y) => (rowsOfBoxes.has(y) ? box.height : labelHeight) / 2;
  let [x, y] = [points[0].x, points[0].y - box.height / 2];
  let path = `M${x} ${y}`;
  for (const point of points.slice(1)) {
    const below = point.y + halfHeightAt(point.y) + (point === points.at(-1) ? 7 : 0);
    path += `C${x} ${(y + below) / 2} ${point.x} ${(y + below) / 2} ${point.x} ${below}`;
    [x, y] = [point.x, point.y - halfHeightAt(point.y)];
    if (point !== points.at(-1)) path += `V${y}`;
  }
  return path;
}

function drawEdges(edges, graph, stages) {
  const rowsOfBoxes = new Set(stages.map((stage) => graph.node(stage.id).y));
  const layoutOf = (edge) => graph.edge(edge.from.id, edge.to.id, edge.name);
  const bendsOf = (edge) => layoutOf(edge).points.slice(1, -1);
  // Edges meet a box side by side, in the order in which they come to it.
  const endAt = (edge, stage, all, nearestBend) => {
    const order = all.toSorted((a, b) => bendsOf(a).at(nearestBend).x - bendsOf(b).at(nearestBend).x);
    const { x, y } = graph.node(stage.id);
    return { x: x + box.width * ((order.indexOf(edge) + 1) / (all.length + 1) - 0.5), y };
  };
  for (const edge of edges) {
    const end = endAt(edge, edge.to, edge.to.inputs, -1);
    const points = [endAt(edge, edge.from, edge.from.outputs, 0), ...bendsOf(edge), end];
    edge.element = add($("edges"), "path", { class: `edge ${edge.distribution}`, d: pathThrough(points, rowsOfBoxes) });
    add($("edges"), "path", { class: `arrow ${edge.distribution}`, d: `M${end.x} ${end.y + box.height / 2}l4.5 8h-9z` });
    const label = add($("canvas"), "span", { class: `label ${edge.distribution}`, title: routeOf(edge) });
    place(addWords(label, routeOf(edge)), { ...layoutOf(edge), x: bendsOf(edge).find((bend) => bend.y === layoutOf(edge).y).x });
  }
}

function drawGraph(stages, edges, heaviest) {
  if (stages.some((stage) => stage.actual)) box.height += 15;
  const totalCost = stages.reduce((sum, stage) => sum + stage.cost, 0);
  for (const stage of stages.toReversed()) stage.element = addBox(stage, totalCost, heaviest);
  if (stages.length > mostStagesLaidOut) {
    $("canvas").className = "list";
    $("edges").remove();
    $("legend").append(` With over ${mostStagesLaidOut} stages, they are listed without their edges.`);
    return;
  }
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "BT", nodesep: 18, edgesep: 14, ranksep: 52, marginx: 8, marginy: 8 });
  for (const stage of stages) graph.setNode(stage.id, { ...box });
  edges.forEach((edge, index) => {
    edge.name = `edge${index}`;
    const width = Math.min(7 * routeOf(edge).length + 8, box.width);
    graph.setEdge(edge.from.id, edge.to.id, { width, height: labelHeight, labelpos: "c" }, edge.name);
  });
  dagre.layout(graph);
  const { width, height } = graph.graph();
  for (const element of [$("canvas"), $("edges")]) Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
  for (const stage of stages) place(stage.element, graph.node(stage.id));
  drawEdges(edges, graph, stages);
}
