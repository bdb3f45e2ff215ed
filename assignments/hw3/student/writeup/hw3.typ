#import "style.typ": *
#import "problems.typ": hw3, part, problem
#show: report.with(title: "Homework 3", subtitle: [Your name and NetID])

// This file is Typst, not LaTeX. A formula is written as in $theta = (a b) / (a + b)$.
// If you were sent a sheet of problems too, it has 2, 3 and 4 with numbers of your own, for
// answers.toml. Here, use the numbers that are printed below, and give your reasoning.

= Part I: Problem set

#problem(hw3, "1")
#answer[]

#problem(hw3, "2")
#part(hw3, "2", "a")
The handout proves this one.
#part(hw3, "2", "b")
#answer[]

#problem(hw3, "3")
#answer[]
#part(hw3, "3", "a")
#answer[]
#part(hw3, "3", "b")
#answer[]
#part(hw3, "3", "c")
#answer[]
#part(hw3, "3", "d")
#answer[]
#part(hw3, "3", "e")
#answer[]

#problem(hw3, "4")
#part(hw3, "4", "a")
#answer[]
#part(hw3, "4", "b")
#answer[]
#part(hw3, "4", "c")
#part(hw3, "4", "d")
#answer[]

= Part II: The challenge

What accuracy do you expect of your boosted trees on the test rows, and why?
#answer[]

In six to eight sentences, describe your best classifier: its settings, its training, and the
accuracy that you expect of it.
#answer[]

= Sources

List the people, books and sites that helped.
