// Ties the panes together.
const plan = JSON.parse($("plan").textContent);
const stageById = new Map(plan.stages.map((stage) => [stage.id, Object.assign(stage, { outputs: [] })]));
const edges = plan.stages.flatMap((to) => to.inputs.map((edge) => Object.assign(edge, { to, from: stageById.get(edge.stage) })));
for (const edge of edges) edge.from.outputs.push(edge);
const heaviest = plan.stages.reduce((most, stage) => (stage.cost > most.cost ? stage : most));

// Within its own pane only, so that the page does not jump.
function scrollToMiddle(pane, element) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  pane.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, 0) / 2;
  pane.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
}

function addLink(parent, stage) {
  add(parent, "button", { class: "link" }, `stage ${stage.id}`).onclick = () => {
    choose(stage);
    scrollToMiddle($("stages"), stage.element);
    stage.element.focus();
  };
}

function addFlow(words, stage, edge) {
  const line = add($("flows"), "p", {}, words);
  addLink(line, stage);
  const route = {
    hash: `split by the hash of ${edge.keys.join(", ")}`,
    broadcast: "copied to every worker",
    singleton: "gathered in one place",
    local: "left on the same worker",
    random: "dealt out in turn",
  };
  addWords(line, `, ${route[edge.distribution]}`);
}

function choose(stage) {
  for (const other of plan.stages) other.element.setAttribute("aria-pressed", other === stage);
  for (const edge of edges) edge.element?.classList.toggle("near", edge.from === stage || edge.to === stage);
  $("heading").textContent = `Stage ${stage.id}, ${stage.parallel ? "on every worker" : "in one place"}`;
  $("flows").replaceChildren();
  const actual = stage.actual ? ` The run gave ${stage.actual.rows}, and held ${stage.actual.peak} at most.` : "";
  add($("flows"), "p", {}, `About ${stage.rows}, at a cost of ${stage.costText}. Aggregation memory: ${stage.memory}.${actual}`);
  for (const edge of stage.outputs) addFlow("Its rows go to ", edge.to, edge);
  if (stage.outputs.length === 0) add($("flows"), "p", {}, "Its rows are the result");
  showLines($("details"), stage.text, false);
  $("details").parentElement.scrollTop = 0;
}

function showStep(wanted) {
  const index = Math.min(Math.max(wanted, 0), plan.steps.length - 1);
  const step = plan.steps[index];
  const isWhole = $("whole").checked || !step.diff;
  $("step").selectedIndex = index;
  $("back").setAttribute("aria-disabled", index === 0);
  $("next").setAttribute("aria-disabled", index === plan.steps.length - 1);
  showLines($("change"), isWhole ? step.text : step.diff, !isWhole);
  const lines = [...$("change").children];
  if (isWhole) {
    const withoutBranches = (line) => line.replace(/^\+?[ │├└─]*/, "");
    const added = new Set(step.diff.split("\n").filter((line) => line[0] === "+").map(withoutBranches));
    for (const line of lines) line.classList.toggle("added", added.has(line.lastChild.textContent));
  }
  scrollToMiddle($("change"), $("change").querySelector(".added, .removed") ?? lines[0]);
}

function warnOfUnbounded(stages) {
  $("warning").hidden = stages.length === 0;
  add($("warning"), "strong", {}, "This plan's memory has no bound.");
  stages.forEach((stage, index) => {
    $("warning").append(index === 0 ? " See " : ", ");
    addLink($("warning"), stage);
  });
}

addWords($("sql"), plan.sql);
$("query").hidden = plan.sql === "";
$("query").open = plan.sql.length <= 600 && plan.sql.trim().split("\n").length <= 8;
addWords($("notes"), plan.notes);
drawGraph(plan.stages, edges, plan.stages.length > 1 ? heaviest : null);
warnOfUnbounded(plan.stages.filter((stage) => stage.unbounded));
for (const stage of plan.stages) stage.element.onclick = () => choose(stage);
choose(heaviest);
scrollToMiddle($("stages"), heaviest.element);

plan.steps.forEach((step, index) => add($("step"), "option", {}, `${index}. ${step.title}`));
$("left-out").hidden = plan.stepsLeftOut === 0;
$("left-out").textContent = `The last ${plan.stepsLeftOut} steps are left out, to keep this page small.`;
const stepBy = (count) => showStep($("step").selectedIndex + count);
$("back").onclick = () => stepBy(-1);
$("next").onclick = () => stepBy(1);
$("step").onchange = $("whole").onchange = () => stepBy(0);
document.onkeydown = (event) => {
  const count = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!count || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  stepBy(count);
};
showStep(0);
