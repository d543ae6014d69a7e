const tables = JSON.parse(document.getElementById("tables").textContent);
const [outcomeChoice, armChoice] = ["outcome", "arm"].map((id) => document.getElementById(id));
const COMPARISON = [effects, balance, overlap, deciles, qini, learners, scores, quadrants, segments, drivers, tree];

async function fill(id, sections, rows) {
  const place = document.getElementById(id);
  place.querySelectorAll(".chart").forEach((node) => Plotly.purge(node));
  place.replaceChildren(...sections.map((draw) => draw(rows)).filter(Boolean));
  await Promise.all(pending.splice(0).map((draw) => draw()));
}

function offer(choice, values) {
  const chosen = choice.value;
  choice.replaceChildren(...[...new Set(values)].map((value) => new Option(value, value, false, value === chosen)));
}

async function showComparison() {
  document.body.dataset.ready = "no";
  offer(armChoice, column(tables.naive.filter((row) => row.outcome === outcomeChoice.value), "arm"));
  const isChosen = ({ outcome = outcomeChoice.value, arm = armChoice.value }) =>
    outcome === outcomeChoice.value && arm === armChoice.value;
  const chosen = Object.fromEntries(Object.entries(tables).map(([name, rows]) => [name, rows.filter(isChosen)]));
  await fill("comparison", COMPARISON, { ...chosen, run: tables.run });
  document.body.dataset.ready = "yes";
}

async function start() {
  const packed = Uint8Array.from(atob(document.getElementById("plotly").textContent), (byte) => byte.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  document.head.append(element("script", await new Response(unpacked).text()));
  offer(outcomeChoice, column(tables.naive, "outcome"));
  outcomeChoice.onchange = armChoice.onchange = showComparison;
  // Paper is narrower than most screens, and a drawn chart does not follow by itself.
  const fit = (width) => document.querySelectorAll(".chart").forEach((node) => Plotly.relayout(node, { width }));
  addEventListener("beforeprint", () => fit(680));
  addEventListener("afterprint", () => fit(null));
  await fill("policy", [policies], tables);
  await showComparison();
}

start();
