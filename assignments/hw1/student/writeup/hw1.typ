#import "style.typ": *
#import "problems.typ": hw1, part, problem
#show: report.with(title: "Homework 1", subtitle: [Your name])

// This file is Typst, not LaTeX. A formula is written as in $theta = (a b) / (a + b)$.
// If you were sent a sheet of problems too, it puts numbers of your own to problem 1, for
// answers.toml. Here, give your reasoning.

= Written problems

#problem(hw1, "1")
#answer[]

#problem(hw1, "2")
#part(hw1, "2", "a")
#answer[]
#part(hw1, "2", "b")
#answer[]

= Sources

List the people, books and sites that helped.
