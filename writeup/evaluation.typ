#import "style.typ": *
#let r = json("values.json")
#show: report.with(title: "Evaluation of " + r.data, subtitle: [model #raw(r.model), predicting #r.label])

The cross-validated accuracy is *#percent(r.accuracy)*, with a 95% interval of #interval(r.interval).
Always guessing the commonest class gives #percent(r.baseline). Each of the #count(r.rows) rows was
predicted by a model that had not seen it, in #r.folds folds.
#if r.left_out.len() > 0 [Columns left out: #r.left_out.pairs().map(((name, why)) => [#name (#why)]).join(", ").]

= Classes

#align(center, table(
  columns: 4, align: (left, right, right, right),
  table.header([class], [precision], [recall], [rows]),
  ..r.per_class.zip(r.names).map(((c, name)) => (
    name, if c.precision == none [never predicted] else { percent(c.precision) },
    percent(c.recall), count(c.rows),
  )).flatten(),
))
#figure(image("confusion.svg"), caption: [The confusion matrix, shaded by share of the true class.])

= How far to trust a probability

#figure(grid(columns: 2, image("calibration.svg"), image("rejection.svg")), caption: [Left:
  calibration. On the dotted line a probability means what it says; larger dots stand for more rows.
  Right: accuracy when the least confident rows are rejected.])

= What the model relies on

#let uses = r.relies_on
#if "columns" in uses {
  figure(image("columns.svg", width: 90%), caption: [What shuffling one column costs the first fold's
    model, on its held-out rows. Columns that can stand in for each other each show little.])
}
#if "words" in uses [
  These words best foretell which class the model picks.
  #table(
    columns: (auto, 1fr), table.header([predicted class], [words]),
    ..uses.words.map(entry => (r.names.at(entry.class), entry.words.join(", "))).flatten(),
  )
]
#if "rules" in uses [
  These rules cover the most training rows in the first fold's tree.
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
  #figure(image("leaderboard.svg", width: 95%), caption: [The leading candidates in the first fold's search.])
]
