#import "style.typ": *
#let r = json("values.json")
#show: report.with(title: "Evaluation of " + r.data, subtitle: [model #raw(r.model), predicting #r.label])

// Results that an earlier release made lack some of the figures.
#let share(x) = if x == none [--] else { percent(x) }
#let number(key) = if r.at(key, default: none) == none [--] else { fixed(r.at(key), digits: 3) }

The accuracy is *#percent(r.accuracy)*, with a 95% interval of #interval(r.interval). Always guessing the
commonest class gives #percent(r.baseline). Each of #count(r.at("scored", default: r.rows)) rows was
predicted#if r.at("overlap", default: none) in (none, 0) [ by a model that had not learned from it]: #r.method. #r.decision
#if r.left_out.len() > 0 [Columns left out: #r.left_out.pairs().map(((name, why)) => [#name (#why)]).join(", ").]

#align(center, table(
  columns: 5, align: center,
  table.header([accuracy], [balanced accuracy], if "ranking" in r [F1 of #r.rarer_class] else [F1], [AUC], [log loss]),
  percent(r.accuracy), share(r.at("balanced_accuracy", default: none)), ..("f1", "auc", "log_loss").map(number),
))

#if "ranking" in r [
  = Finding "#r.rarer_class"
  #figure(grid(columns: 2, image("precision.svg"), image("lift.svg")), caption: [Rows ranked by their
    probability of "#r.rarer_class". Left: precision and recall at each threshold; the dot is the model's own
    decision. Right: how many times commoner the class is at the top of the list. Dotted lines are chance.])
]

= Classes

#align(center, table(
  columns: 4, align: (left, right, right, right),
  table.header([class], [precision], [recall], [rows]),
  ..r.per_class.zip(r.names).map(((c, name)) => (
    name, if c.precision == none [never predicted] else { percent(c.precision) },
    share(c.recall), count(c.rows),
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
  #figure(image("leaderboard.svg", width: 95%), caption: [The leading candidates in the search.])
]
