// One student's written problems. The values come from classbook/course/handout/problems.py.
#import "style.typ": *
#let sheet = json("values.json")
#show: report.with(title: sheet.title, subtitle: [Written problems for #sheet.student])

These numbers are yours alone. Put your answers in `answers.toml`, and hand that file in with your code. A number may
be written as 0.25, 1/4 or 25%, and is right if it is within 1% of the answer, so give three significant digits.
A count must be exact.

#for (number, problem) in sheet.problems.enumerate(start: 1) {
  let unit = if problem.points == "1" [point] else [points]
  heading(level: 2)[#number #h(0.5em) #problem.title (#problem.points #unit)]
  for paragraph in problem.paragraphs {
    // An indented paragraph keeps its columns, so that it can be a table.
    if paragraph.starts-with("  ") { raw(paragraph, block: true) } else { par(paragraph) }
  }
  [Answer as #problem.names.map(name => raw(name)).join(", ").]
}
