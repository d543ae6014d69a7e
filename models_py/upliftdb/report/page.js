// The page is complete without this script. It draws the charts, and switches between comparisons.
const choices = ["outcome", "arm"].map((id) => document.getElementById(id));
const comparisons = [...document.querySelectorAll(".comparison")];
const drawn = () => document.querySelectorAll(".js-plotly-plot");

function draw(chart) {
  const { data, layout } = JSON.parse(chart.firstElementChild.textContent);
  chart.replaceChildren();
  return Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true });
}

async function show() {
  document.body.dataset.ready = "no";
  const ofOutcome = comparisons.filter((each) => each.dataset.outcome === choices[0].value);
  const chosen = ofOutcome.find((each) => each.dataset.arm === choices[1].value) ?? ofOutcome[0];
  choices[1].value = chosen.dataset.arm;
  comparisons.forEach((each) => { each.hidden = each !== chosen; });
  const visible = [...document.querySelectorAll(".chart")].filter((chart) => !chart.closest("[hidden]"));
  await Promise.all(visible.map((chart) => (chart.data ? Plotly.relayout(chart, { width: null }) : draw(chart))));
  document.body.dataset.ready = "yes";
}

async function start() {
  const packed = Uint8Array.from(atob(document.getElementById("plotly").textContent), (byte) => byte.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const library = document.createElement("script");
  library.textContent = await new Response(unpacked).text();
  document.head.append(library);

  // The address keeps the choice, for a reload or a link.
  const kept = new URLSearchParams(location.hash.slice(1));
  for (const choice of choices) {
    if ([...choice.options].some((option) => option.value === kept.get(choice.id))) choice.value = kept.get(choice.id);
    choice.onchange = () => {
      history.replaceState(null, "", "#" + new URLSearchParams(choices.map((each) => [each.id, each.value])));
      show();
    };
  }
  // Paper is narrower than most screens, and a drawn chart does not follow by itself.
  addEventListener("beforeprint", () => drawn().forEach((chart) => Plotly.relayout(chart, { width: 640 })));
  addEventListener("afterprint", () => drawn().forEach((chart) => Plotly.relayout(chart, { width: null })));
  await show();
}

start();
