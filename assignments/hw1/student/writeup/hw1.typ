#import "style.typ": *
#import "problems.typ": hw1, part, problem
#show: report.with(title: "Homework 1", subtitle: [Your name])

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
