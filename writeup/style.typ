// The look that every classbook PDF shares.

#let report(title: "", subtitle: none, body) = {
  set document(title: title, date: none)
  set page(paper: "us-letter", margin: 1in, numbering: "1")
  set text(size: 10.5pt)
  set par(justify: true)
  set table(stroke: (_, y) => if y == 0 { (bottom: 0.6pt) }, inset: (x: 7pt, y: 3.5pt))
  show table: set par(justify: false)
  show table.cell.where(y: 0): strong
  show heading: set block(above: 1.3em, below: 0.8em)
  show figure.caption: set text(size: 9.5pt)
  align(center)[#text(size: 17pt, weight: "bold", title) \ #subtitle]
  body
}

// A number with a fixed count of decimals. It is rounded exactly, and a half goes to the even
// digit, as Python does. So a PDF shows the same figure as the terminal.
#let fixed(x, digits: 1) = {
  let exact = decimal(calc.abs(x)) * calc.pow(10, digits)
  let is-half = calc.fract(exact) == decimal("0.5")
  let scaled = str(int(if is-half { 2 * calc.round(exact / 2) } else { calc.round(exact) }))
  let padded = "0" * calc.max(0, digits + 1 - scaled.len()) + scaled
  (if x < 0 { "−" }) + padded.slice(0, -digits) + "." + padded.slice(-digits)
}
#let percent(x) = fixed(100 * x) + "%"
#let interval(ends) = percent(ends.at(0)) + " to " + percent(ends.at(1))
#let count(n) = str(n).rev().clusters().chunks(3).map(array.join).join(",").rev()

#let answer(body) = block(fill: rgb("#eaf2f8"), inset: 7pt, width: 100%, breakable: false)[*Answer.* #body]
#let notice(body) = block(stroke: 1pt + rgb("#d55e00"), inset: 8pt, width: 100%, body)
