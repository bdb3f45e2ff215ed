// The written problems, restated. The write-ups and the students' templates share them.

#let loss-table(..rows) = align(center, table(
  columns: 3, align: center,
  [action], [$y = 0$], [$y = 1$],
  ..rows.pos().flatten(),
))

#let hw3 = (
  "1": (
    title: [Kernels],
    text: [For a real number $x$, let $phi.alt(x)$ have the components
      $phi.alt_i (x) = e^(-x^2 \/ 2) x^i \/ sqrt(i!)$ for $i = 0, 1, 2, dots$
      Prove that $phi.alt(x) dot phi.alt(x') = e^(-(x - x')^2 \/ 2)$.],
  ),
  "2": (
    title: [Probability decision boundary],
    text: [A model gives $p_1 = P(y = 1 | bold(x))$, and decisions cost as follows.
      #loss-table(([predict 0], [0], [10]), ([predict 1], [5], [0]))],
    a: [Why is the best rule a threshold $theta$, with prediction 1 exactly when $p_1 >= theta$?],
    b: [Find $theta$.],
  ),
  "3": (
    title: [Double counting the evidence],
    text: [The label $Y$ is T or F with equal chance. The attributes $X_1$ and $X_2$ are independent
      given $Y$. They are T with probabilities 0.8 and 0.5 when $Y$ is T, and 0.3 and 0.1 when
      $Y$ is F. State the naive Bayes decision rule.],
    a: [How often does the rule err when it sees $X_1$ alone? And $X_2$ alone?],
    b: [Confirm that with both attributes the error rate falls to 0.235.],
    c: [A third attribute, $X_3$, always equals $X_2$. Find the error rate with all three.],
    d: [What has gone wrong? (At most two sentences.)],
    e: [Would logistic regression go wrong in the same way? (At most two sentences.)],
  ),
  "4": (
    title: [Reject option],
    text: [Either mistake costs 10. For a cost of 3, the classifier may instead reject the example
      and leave it to a person.],
    a: [Which action is best at $p_1 = 0.2$?],
    b: [Which is best at $p_1 = 0.4$?],
    c: [Take it as given that the best rule rejects between two thresholds, $theta_0 <= p_1 <= theta_1$,
      and predicts 0 below them and 1 above.],
    d: [Find both thresholds for these costs.
      #loss-table(([predict 0], [0], [10]), ([predict 1], [5], [0]), ([reject], [3], [3]))],
  ),
)

#let hw1 = (
  "1": (
    title: [The prosecutor's fallacy],
    text: [Blood left by the culprit is of a type that 1% of people have, and the defendant has it.
      The prosecutor reasons that since an innocent person would match only 1% of the time, the
      defendant is 99% likely to be guilty. Find the flaw.],
  ),
  "2": (
    title: [Estimating a Bernoulli parameter],
    text: [A data set $cal(D)$ of $N_1$ ones and $N_0$ zeros has the likelihood
      $p(cal(D) | theta) = theta^(N_1) (1 - theta)^(N_0)$.],
    a: [Derive the $theta$ of greatest likelihood.],
    b: [With the prior $p(theta) prop theta^alpha (1 - theta)^alpha$, derive the estimate that the
      posterior gives.],
  ),
)

// A problem's heading and statement, and one of its parts.
#let problem(homework, number) = {
  heading(level: 2)[#number #h(0.5em) #homework.at(number).title]
  block(width: 100%, text(fill: luma(70), homework.at(number).text))
}
#let part(homework, number, letter) = block(width: 100%, above: 1.3em, sticky: true)[
  *#number\(#letter)* #text(fill: luma(70), homework.at(number).at(letter))
]
