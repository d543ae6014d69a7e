// Elements, tables and charts. Text from the data is only ever set as text.

// Okabe and Ito's palette, which is safe for colour-blind readers.
const [BLUE, ORANGE, GREEN, PURPLE, GREY] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8a94a1"];
const SYMBOLS = ["circle", "diamond", "square", "triangle-up"];
const pending = [];

function element(tag, content, className) {
  const node = document.createElement(tag);
  node.append(...[content].flat().filter((part) => part !== null && part !== undefined && part !== false));
  if (className) node.className = className;
  return node;
}

function figure(value, signed) {
  if (value === null || value === undefined) return "n/a";
  const size = Math.abs(value);
  const digits = size >= 100 || size === 0 ? 0 : size >= 10 ? 2 : size < 0.0001 ? 6 : 4;
  const text = value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return signed && value > 0 ? "+" + text : text;
}

const count = (value) => Math.round(value).toLocaleString("en-US");
const percent = (value) => (100 * value).toFixed(0) + "%";
const range = (row) => (row.ci_lower === null ? "n/a" : `${figure(row.ci_lower)} to ${figure(row.ci_upper)}`);
const column = (rows, name) => rows.map((row) => row[name]);

// Plotly reads some HTML in labels.
function label(text, most = innerWidth < 700 ? 20 : 44) {
  const letters = [...String(text)];
  const fits = Math.floor(/[\u2e80-\uffef]/.test(text) ? most * 0.6 : most);
  const short = letters.length > fits
    ? letters.slice(0, fits / 2).join("") + "…" + letters.slice(-fits / 2).join("")
    : letters.join("");
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function section(title, notes, ...content) {
  return element("section", [element("h2", title), ...notes.filter(Boolean).map((n) => element("p", n)), ...content]);
}

// The first `texts` columns are text, and the rest numbers.
function table(headers, rows, texts, isMarked = () => false) {
  const line = (tag, cells) => cells.map((cell, at) => element(tag, cell, at < texts ? "" : "number"));
  const body = rows.map((cells, at) => element("tr", line("td", cells), isMarked(at) ? "marked" : ""));
  return element("div", element("table", [element("tr", line("th", headers)), ...body]), "scroll");
}

function chart(traces, x, y, layout = {}) {
  const axis = ({ title, ...rest }) => ({
    title: { text: title, standoff: 10 }, automargin: true, fixedrange: true, gridcolor: "#edf0f3",
    zerolinecolor: GREY, ticklabelstandoff: 4, ...rest,
  });
  const node = element("div", [], "chart");
  pending.push(() => Plotly.newPlot(node, traces, {
    height: 340, margin: { t: 12, r: 18, b: 10, l: 10 }, font: { family: "system-ui, sans-serif", size: 12 },
    showlegend: traces.filter((trace) => trace.showlegend !== false).length > 1,
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" }, xaxis: axis(x), yaxis: axis(y), ...layout,
  }, { displayModeBar: false, responsive: true }));
  return node;
}

const errorBars = (rows, value, color) => ({
  type: "data", symmetric: false, color, thickness: 1.5, width: 3,
  array: rows.map((row) => (row.ci_upper === null ? 0 : row.ci_upper - row[value])),
  arrayminus: rows.map((row) => (row.ci_lower === null ? 0 : row[value] - row.ci_lower)),
});

// A chart with a named line for each label. Lines go by position, so equal labels stay apart.
function byLine(traces, labels, title, layout = {}) {
  const y = { tickvals: labels.map((_, at) => at), ticktext: labels.map((text) => label(text)), zeroline: false };
  y.range = [labels.length - 0.5, -0.5];
  return chart(traces, { title, rangemode: "tozero" }, y, { height: 100 + 24 * labels.length, ...layout });
}

function dots(rows, value, name, title, isMarked = () => true) {
  const traces = [true, false].map((marked) => {
    const own = rows.filter((row) => Boolean(isMarked(row)) === marked);
    const color = marked ? BLUE : GREY;
    return {
      x: column(own, value), y: own.map((row) => rows.indexOf(row)), mode: "markers", marker: { color, size: 9 },
      error_x: errorBars(own, value, color), hoverinfo: "x", showlegend: false,
    };
  });
  return byLine(traces.filter((trace) => trace.x.length), rows.map(name), title);
}

function band(rows, lower, upper) {
  const known = rows.filter((row) => row[lower] !== null);
  return {
    x: [...column(known, "share"), ...column(known, "share").reverse()],
    y: [...column(known, upper), ...column(known, lower).reverse()],
    fill: "toself", fillcolor: "rgba(0, 114, 178, 0.15)", mode: "none", hoverinfo: "skip", showlegend: false,
  };
}
