#import "style.typ": *
#let r = json("values.json")
#show: report.with(title: "Evaluation of " + r.data, subtitle: [model #raw(r.model), predicting #r.label])

#let share(x) = if x == none [--] else { percent(x) }
// A header that starts with ">" aligns its column to the right.
#let listed(headers, rows) = align(center, table(
  columns: headers.len(), align: headers.map(h => if h.starts-with(">") { right } else { left }),
  table.header(..headers.map(h => h.trim(">"))), ..rows.flatten(),
))

#if r.warning != "" { notice(r.warning) }

*#r.lead.* Each of #count(r.scored) rows was
predicted#if r.overlap in (none, 0) or r.scored < r.rows [ by a model that had not learned from it]: #r.method.
Always guessing the commonest class gives an accuracy of #percent(r.baseline). #r.choices.join(" ")
#if r.left_out.len() > 0 [Columns left out: #r.left_out.pairs().map(((name, why)) => [#name (#why)]).join(", ").]

#if r.findings.len() > 0 {
  notice(text(size: 9.5pt)[*Findings* #list(..r.findings.map(finding => finding.message))])
}

#text(size: 9.5pt, listed(..r.metrics))

#if "ranking" in r [
  = Finding "#r.positive"
  #figure(grid(columns: 2, image("precision.svg"), image("gain.svg")), caption: [Rows ranked by their
    probability of "#r.positive". Left: precision and recall at each cut; the dot is the chosen one, if it
    marks any row. Right: the gain from contacting the top of the list, whose slope is the lift. Dotted lines are chance.])
]

#let (title, headers, rows) = r.segments
#if rows.len() > 0 {
  heading(title)
  text(size: 9pt, listed(headers, rows))
}

= Classes

#let amount = if r.weight == none { ">rows" } else { ">weight" }
#let many = r.names.len() > 12
#show table: set text(size: if many { 8.5pt } else { 10.5pt })
#let classes = r.per_class.zip(r.names)
#if many {
  classes = classes.sorted(key: ((c, _)) => if c.recall == none { 2 } else { c.recall })
  [The commonest mistakes, and then every class, the hardest to find first.]
  listed(("true", "taken for", amount), r.confused.map(row => row.map(str)))
}
#listed(
  ("class", ">precision", ">recall", amount),
  classes.map(((c, name)) => (
    name, if c.precision == none [never predicted] else { percent(c.precision) },
    share(c.recall), count(int(calc.round(c.rows))),
  )),
)
#figure(image("confusion.svg"), caption: [The confusion matrix, shaded by share of the true class#if many [, with the classes in alphabetical order].])

= How far to trust a probability

#figure(grid(columns: 2, image("calibration.svg"), image("rejection.svg")), caption: [Left:
  calibration#if "positive_calibration" in r [ for "#r.positive"], in bins of equal count. On the dotted line a probability means what it says. Where most are small, the axes take square roots.
  Right: accuracy when the least confident rows are rejected.])

= What the model relies on

#let uses = r.relies_on
#if "columns" in uses {
  figure(image("columns.svg", width: 90%), caption: [How far the probabilities move when one column is
    shuffled among typical rows. Columns that can stand in for each other share their weight.])
}
#if "words" in uses [
  These words pull hardest toward each class.
  #table(
    columns: (auto, 1fr), table.header([class], [words]),
    ..uses.words.map(entry => (r.names.at(entry.class), entry.words.join(", "))).flatten(),
  )
]
#if "rules" in uses [
  These rules cover the most training rows.
  #table(
    columns: (1fr, auto, auto, auto), align: (left, left, right, right),
    stroke: (x: none, y: 0.3pt + luma(180)),
    table.header([if], [then], [rows], [right]),
    ..uses.rules.map(rule => (
      text(size: 9pt, rule.tests.join([ *and* ], default: [always])),
      r.names.at(rule.class), count(rule.rows), percent(rule.share),
    )).flatten(),
  )
]

#if "leaderboard" in r [
  = The search
  #figure(image("leaderboard.svg", width: 95%), caption: [The leading candidates in the search, on held-out rows of the training data.])
]
