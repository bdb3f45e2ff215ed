// The class report of `classbook grade --report`. All but the matching code is on one page.
#import "style.typ": *
#let v = json("values.json")
#show: report.with(
  title: "Class report",
  subtitle: [#v.students submissions, #v.late late, #v.full at full marks],
)
#set text(size: 9pt)
#show heading: set text(size: 11pt)
#set table(inset: (x: 5pt, y: 2.5pt))

#let listed(rows, otherwise, ..layout) = if rows.len() == 0 { otherwise } else {
  table(..layout, ..rows.flatten().map(cell => [#cell]))
}

#layout(page => {
  let body = block(width: page.width)[
    = The marks

    #if v.spread != none [
      #let (lowest, lower, median, upper, highest) = v.spread.quartiles
      Out of #v.most: the mean is #v.spread.mean and the median #median. They run from #lowest to #highest,
      and the middle half from #lower to #upper.
    ]
    #if v.absent > 0 [Not counted, as they have no work: #v.absent.]
    #if v.strangers > 0 [Not counted, as they are not on the roster: #v.strangers.]
    #image("marks.svg", width: 100%)

    = What to teach again

    #listed(
      v.causes,
      [No known mistake was found.],
      columns: (auto, 1fr, auto),
      align: (left, left, right),
      table.header[file][commonest mistakes][students],
    )
    #listed(
      v.failed,
      [Every check was passed.],
      columns: (1fr, auto),
      align: (left, right),
      table.header[checks most often failed, for any cause][students],
    )

    = Alike: for a person to look at

    Near-identical code, or identical predictions. Likeness is no proof: short solutions
    converge, and the same library model gives the same predictions.
    #listed(
      v.alike,
      [No two submissions are alike.],
      columns: (1fr, 1fr),
      table.header[students][in common],
    )
    #if v.more_alike > 0 [And #v.more_alike more, which the command printed.]

    #if v.matches.len() > 0 [
      Files that match a published solution, or one from `--compare`: #v.matches.len(). The next pages show them.
    ]
  ]
  // Long names and messages shrink the page's contents a little, and never start a second page.
  let room = page.height - 0.9in
  scale(calc.min(1, room / measure(body).height) * 100%, reflow: true, body)
})

#if v.matches.len() > 0 {
  set page(margin: 0.6in)
  [
    = Matching lines

    Names, comments and layout are ignored, and so is the skeleton. A match is evidence for a
    person, and has changed no mark.
  ]
  show raw: set text(size: 6.5pt)
  for match in v.matches {
    heading(level: 2)[#match.student: #match.file, #calc.round(100 * match.share)%]
    table(
      columns: (auto, 1fr, auto, 1fr),
      align: (right, left, right, left),
      inset: (x: 3pt, y: 2pt),
      fill: (_, y) => if calc.odd(y) { luma(243) },
      table.header[line][#match.student][line][#match.source],
      ..match.lines.flatten().map(cell => raw(str(cell))),
    )
    if match.more > 0 [And #match.more more lines.]
  }
}
