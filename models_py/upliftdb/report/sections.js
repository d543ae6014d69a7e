// Each section takes the tables, cut to one outcome and arm, and is absent if it returns nothing.

const ESTIMANDS = { ate: "everyone (ATE)", att: "the treated (ATT)", atc: "the controls (ATC)" };
const METHODS = {
  naive: "Naive difference", regression: "Regression", ipw: "Weighting (IPW)", aipw: "Doubly robust (AIPW)",
  stratified: "Stratification", matching: "Matching",
};
const SHARE_AXIS = { title: "Share treated, best first", tickformat: ".0%", range: [0, 1] };

function policies({ policies, profit_curve: curve, run: [run] }) {
  if (policies.length < 2) return;
  const worth = run.has_economics ? "Profit" : "Gain in " + run.outcome;
  const name = ({ policy }) => ({ targeted: "Targeted", treat_none: "Nobody", random: "Random, same volume" })[policy]
    ?? policy.replace(/^all:/, "Blanket: ").replace(/^baseline:/, "By your score: ");
  const rows = policies.map((row) => [
    name(row), percent(row.share_treated), ...(run.has_economics ? [figure(row.cost)] : []), figure(row.profit), range(row),
  ]);
  const line = { x: column(curve, "share"), y: column(curve, "profit"), mode: "lines", line: { color: BLUE } };
  return section(
    "What each policy is worth",
    [`Measured on the test set, for ${count(run.n_units)} units. The marked policy is the recommended one.`],
    table(["Policy", "Treated", ...(run.has_economics ? ["Cost"] : []), worth, "95% interval"], rows, 1,
      (at) => policies[at].is_recommended),
    curve.length > 0 && chart([band(curve, "ci_lower", "ci_upper"), line], SHARE_AXIS, { title: label(worth) }),
  );
}

function effects({ effects, naive: [naive], bias: [bias], sensitivity: [sensitivity], simpson, run: [run] }) {
  const shown = effects.filter((row) => row.estimand === "ate" || (run.is_observational && row.method !== "naive"));
  const known = shown.filter((row) => row.estimate !== null);
  const headlines = shown.filter((row) => row.is_headline);
  const narrower = headlines[0].narrower_than_naive;
  const name = (row) => (run.is_observational && row.method !== "naive" ? row.estimand.toUpperCase() + ": " : "")
    + METHODS[row.method];
  return section("Average effect", [
    `The treated average ${figure(naive.mean_treated)} and the controls ${figure(naive.mean_control)}.`,
    ...headlines.map((row) => `The effect on ${ESTIMANDS[row.estimand]} is ` + (
      row.reason ? `withheld: ${row.reason}.` : `${figure(row.estimate, true)} (95% interval ${range(row)}).`)),
    !run.is_observational && headlines[0].method !== "naive" && narrower !== null
      && `Adjusting for the features made the interval ${(100 * Math.abs(narrower)).toFixed(1)}% `
        + (narrower < 0 ? "wider." : "narrower."),
    run.is_observational && bias.selection_bias !== null
      && `Of the naive difference of ${figure(bias.naive, true)}, ${figure(bias.selection_bias, true)} is selection bias: `
        + "the treated would have differed by that much anyway."
        + (bias.heterogeneity_bias === null ? ""
          : ` Another ${figure(bias.heterogeneity_bias, true)} is because they respond differently.`),
    ...simpson.map((row) => `Simpson's paradox: within ${row.feature}, the difference is ${figure(row.adjusted, true)}.`),
    sensitivity?.e_value && `To explain the effect away, a hidden factor would have to make both treatment and the `
      + `outcome ${sensitivity.e_value.toFixed(2)} times as likely, beyond what the features do (the E-value).`,
  ], dots(known, "estimate", name, "Uplift, with 95% interval", (row) => row.is_headline));
}

function balance({ balance }) {
  const name = (row) => (row.level === null ? row.feature : `${row.feature} = ${row.level}`);
  const raw = balance.filter((row) => row.sample === "raw").sort((a, b) => Math.abs(b.smd) - Math.abs(a.smd));
  if (!raw.length) return;
  const names = raw.map(name);
  const traces = [...new Set(column(balance, "sample"))].map((sample, at) => {
    const rows = balance.filter((row) => row.sample === sample);
    return {
      name: sample, x: column(rows, "smd"), y: rows.map((row) => names.indexOf(name(row))), mode: "markers",
      marker: { color: [BLUE, ORANGE, GREEN][at], symbol: SYMBOLS[at], size: 9 }, hoverinfo: "x+name",
    };
  });
  const shapes = [-0.1, 0.1].map((x) => (
    { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: GREY, dash: "dot", width: 1 } }));
  return section("Balance", ["How far the arm is from the control on each feature. Between the dotted lines is good."],
    byLine(traces, names, "Standardised difference", { shapes }));
}

function overlap({ overlap, support }) {
  if (!overlap.length) return;
  const side = (name, key, color, sign) => {
    const total = column(overlap, key).reduce((sum, n) => sum + n);
    return {
      type: "bar", name, marker: { color }, width: 0.046, x: overlap.map((row) => row.propensity_from + 0.025),
      y: overlap.map((row) => (sign * row[key]) / total), customdata: column(overlap, key), hovertemplate: "%{customdata:,}",
    };
  };
  const unmatched = support.find((row) => row.estimand === "att");
  const rows = support.map((row) => [
    ESTIMANDS[row.estimand], row.is_supported ? "yes" : "no", count(row.n_trimmed),
    count(row.effective_n_treated), count(row.effective_n_control),
  ]);
  return section("Overlap", [
    "An effect can be estimated only where both arms have units.",
    unmatched.n_unmatched === 0 ? "Matching found a control for every treated unit."
      : `Matching left ${count(unmatched.n_unmatched)} of ${count(unmatched.n_target)} treated units unmatched; `
        + "its estimate is about the others.",
  ], chart([side("Treated", "n_treated", BLUE, 1), side("Controls (downward)", "n_control", ORANGE, -1)],
    { title: "Chance of being treated", tickformat: ".0%", range: [0, 1] },
    { title: "Share of the arm", tickformat: "(.0%" }, { barmode: "overlay" }),
  table(["Effect on", "Supported", "Trimmed", "Effective treated", "Effective controls"], rows, 2));
}

function deciles({ deciles, verdict: [verdict] }) {
  if (!deciles.length) return;
  const x = column(deciles, "decile");
  return section("Predicted and actual uplift", [verdict.message], chart([
    { name: "Actual, with 95% interval", x, y: column(deciles, "actual_uplift"), mode: "markers",
      marker: { color: BLUE, size: 9 }, error_y: errorBars(deciles, "actual_uplift", BLUE) },
    { name: "Predicted", x, y: column(deciles, "predicted_uplift"), mode: "lines+markers",
      marker: { symbol: "diamond" }, line: { color: ORANGE } },
  ], { title: "Decile of the test set (1 = best)", dtick: 1, range: [0.5, 10.5] }, { title: "Uplift", rangemode: "tozero" }));
}

function qini({ curves, verdict: [verdict] }) {
  if (!curves.length) return;
  const learners = [...new Set(column(curves, "learner"))];
  const lines = learners.map((learner, at) => {
    const rows = curves.filter((row) => row.learner === learner);
    return {
      name: label(learner), x: column(rows, "share"), y: column(rows, "qini"), mode: "lines",
      line: { color: [BLUE, ORANGE, GREEN, PURPLE][at], dash: at ? "dash" : "solid" },
    };
  });
  const champion = curves.filter((row) => row.learner === verdict.learner);
  return section("Qini curve", ["What treating the top share gains over treating as many at random, with a 95% band."],
    chart([...(champion.length ? [band(champion, "qini_ci_lower", "qini_ci_upper")] : []), ...lines],
      SHARE_AXIS, { title: "Gain over random, per unit" }));
}

function learners({ metrics, verdict: [verdict] }) {
  if (metrics.length < 2) return;
  return section("Learners",
    [`Only the champion, ${verdict.learner}, is tested: the best of many on one test set would be flattered.`],
    dots(metrics, "value", (row) => row.learner, "Qini, with 95% interval", (row) => row.learner === verdict.learner));
}

function scores({ score_summary: rows }) {
  if (!rows.length) return;
  const boxes = {
    type: "box", orientation: "h", y: rows.map((_, at) => at), q1: column(rows, "p25"), median: column(rows, "median"),
    q3: column(rows, "p75"), lowerfence: column(rows, "p05"), upperfence: column(rows, "p95"), line: { color: BLUE, width: 1.5 },
    hoverinfo: "x",
  };
  return section("Score distributions", ["The middle half of each learner's test scores, and the 5th to the 95th percentile."],
    byLine([boxes], column(rows, "learner"), "Predicted uplift"));
}

function quadrants({ quadrants }) {
  if (!quadrants.length) return;
  const names = { persuadable: "Persuadables", sure_thing: "Sure things", lost_cause: "Lost causes", sleeping_dog: "Sleeping dogs" };
  const rows = quadrants.map((row) => [
    names[row.quadrant], percent(row.share), figure(row.predicted_uplift, true), figure(row.uplift, true), range(row),
  ]);
  return section("Quadrants", [
    "Treatment helps persuadables and harms sleeping dogs; sure things do well and lost causes badly either way. "
      + "These are predicted groups: nobody's own type can be observed.",
  ], table(["Group", "Share", "Predicted", "Measured", "95% interval"], rows, 1));
}

function segments({ segments }) {
  if (!segments.length) return;
  return section("Segments", [
    "The features along which the uplift varies most, on all rows. Blue segments are clearly away from zero, "
      + "allowing for how many were tested.",
  ], dots(segments, "uplift", (row) => `${row.feature}: ${row.level.replace(/^over (?=.* to )/, "")}`, "Uplift, with 95% interval",
    (row) => row.direction !== "unclear"));
}

function drivers({ importance, verdict: [verdict] }) {
  if (!importance.length || verdict.qini === null) return;
  const rows = [...importance].sort((a, b) => b.importance - a.importance);
  const bars = { type: "bar", orientation: "h", x: column(rows, "importance"), y: rows.map((_, at) => at), marker: { color: BLUE }, hoverinfo: "x" };
  return section("Drivers", [
    "What the champion's uplift depends on."
      + (verdict.verdict === "no_evidence" ? " With no evidence that targeting helps, this may be noise." : ""),
  ], byLine([bars], column(rows, "feature"), "Share of importance"));
}

function tree({ tree_nodes: nodes, verdict: [verdict] }) {
  if (nodes.length < 2 || verdict.qini === null) return;
  const walk = (node) => [node, ...nodes.filter((child) => child.parent_id === node.node_id).flatMap(walk)];
  const ordered = walk(nodes.find((node) => node.parent_id === null));
  const rows = ordered.map((node) => {
    const rule = element("div", node.depth ? node.condition.slice(0, 160) : "Everyone");
    rule.style.paddingLeft = node.depth + "em";
    return [rule, count(node.n_treated + node.n_control), figure(node.uplift, true), range(node)];
  });
  return section("A tree to read", ["Grown on some of the rows, and measured on others. Marked rows are its leaves."],
    table(["Rule", "Units", "Uplift", "95% interval"], rows, 1, (at) => ordered[at].is_leaf));
}
