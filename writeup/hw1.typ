#import "style.typ": *
#import "problems.typ": hw1, part, problem
#let r = json("values.json")
#let (bayes, tree) = (r.bernoulli, r.tree)
#show: report.with(title: "Homework 1", subtitle: [Probability, naive Bayes and decision trees \ #r.author])

#if r.stand_in {
  notice[*Stand-in data.* 20 Newsgroups was not found. The programming part uses scikit-learn's digits,
    with images as documents and dark pixels as words, so its figures are not the corpus's.]
}

= Written problems

#problem(hw1, "1")
Write $G$ for guilt and $M$ for a match. The 1% is $P(M | not G)$, but the prosecutor treats it as
$P(not G | M)$. Bayes' rule connects the two through the prior $P(G)$, which the argument leaves out.
The culprit is sure to match, so
$ P(G | M) = (P(M | G) P(G)) / (P(M | G) P(G) + P(M | not G) P(not G)) = P(G) / (P(G) + 0.01 (1 - P(G))). $
Suppose that any of 100,001 people could have done it. Then about 1,000 innocent people match, besides
the culprit, and $P(G | M) = 1 \/ 1001$. The formula gives 99% only for a prior of about one half.
#answer[The argument swaps $P(M | not G)$ for $P(not G | M)$, and ignores the prior. The match multiplies
  the odds of guilt by 100, but odds that start small stay small.]

#problem(hw1, "2")
#part(hw1, "2", "a")
The logarithm is increasing, so it is enough to maximise $ell(theta) = N_1 ln theta + N_0 ln(1 - theta)$:
$ ell'(theta) = N_1 / theta - N_0 / (1 - theta) = 0
  quad <==> quad N_1 (1 - theta) = N_0 theta quad <==> quad theta = N_1 / (N_1 + N_0). $
This is the maximum, as $ell''(theta) = -N_1 \/ theta^2 - N_0 \/ (1 - theta)^2 < 0$. If $N_1 = 0$ the
likelihood only falls, and if $N_0 = 0$ it only rises, so the maximum is at 0 or at 1, as the formula says.
#answer[$display(hat(theta) = N_1 / (N_1 + N_0))$]

#part(hw1, "2", "b")
The evidence $p(cal(D))$ does not depend on $theta$, so
$ p(theta | cal(D)) prop theta^(N_1) (1 - theta)^(N_0) dot theta^alpha (1 - theta)^alpha
  = theta^(N_1 + alpha) (1 - theta)^(N_0 + alpha). $
The handout's "maximum posterior mean" can be read as the posterior's maximum or as its mean, so here
are both. For the maximum, set the derivative of the concave logarithm to zero, as in (a):
$ (N_1 + alpha) / theta - (N_0 + alpha) / (1 - theta) = 0
  quad <==> quad N_1 + alpha = (N_1 + N_0 + 2 alpha) theta. $
For the mean, the posterior is $"Beta"(a, b)$ with $a = N_1 + alpha + 1$ and $b = N_0 + alpha + 1$. Using
$B(a, b) = Gamma(a) Gamma(b) \/ Gamma(a + b)$ and $Gamma(z + 1) = z Gamma(z)$,
$ EE[theta | cal(D)] = 1 / B(a, b) integral_0^1 theta^a (1 - theta)^(b - 1) dif theta
  = B(a + 1, b) / B(a, b) = a / (a + b). $
#answer[The maximum is $display((N_1 + alpha) / (N_1 + N_0 + 2 alpha))$, and the mean is
  $display((N_1 + alpha + 1) / (N_1 + N_0 + 2 alpha + 2))$.]
The maximum is the additive smoothing used below: the prior acts as $alpha$ extra ones and $alpha$ extra zeros.

= Programming assignment

== Tasks 1 and 2: the data, and information gain

There are #count(r.train_documents) training documents and #count(r.test_documents) test documents, in
#r.groups.len() groups. Of the #count(r.vocabulary) words, the classifiers see the #count(r.words_kept)
of highest information gain, $G(Y, X_j) = H(Y) - H(Y | X_j)$.
#let height = calc.ceil(r.top_words.len() / 4)
#figure(
  grid(columns: 4, column-gutter: 1em, ..r.top_words.chunks(height).map(words => table(
    columns: 2, align: (left, right),
    [word], [gain],
    ..words.map(entry => (raw(entry.word), fixed(entry.gain, digits: 3))).flatten(),
  ))),
  kind: table, caption: [The most informative words, with their gains in nats.],
)

== Tasks 3 and 4: naive Bayes and the decision tree

Bernoulli naive Bayes sums the log probability of every word's presence or absence, smoothed as in 2(b).
The tree splits on the word of highest gain until a node is pure, no word divides it, or it reaches the
depth limit.

#let branch(node) = if "word" in node {
  list(
    marker: none, body-indent: 1.2em,
    [with #raw(node.word): #branch(node.present)],
    [without #raw(node.word): #branch(node.absent)],
  )
} else [*#node.group* (#percent(node.share) of #count(node.documents))]
#figure(align(left, text(size: 9.5pt, branch(r.tree_top))), kind: image, caption: [The tree's first levels,
  with each leaf's commonest group and its share of the documents there.])

== Task 5: cross-validation

Each setting is scored by #{ r.folds }-fold cross-validation on the training documents. The words are
selected again inside each fold, so that the held-out labels play no part.
#figure(grid(columns: 2, image("alpha.svg"), image("depth.svg")), caption: [Cross-validated accuracy
  against smoothing and against depth.])

#let scores(model) = (percent(model.train_accuracy), percent(model.test_accuracy))

#let lead = bayes.chosen.test_accuracy - tree.chosen.test_accuracy
#grid(columns: (auto, 1fr), column-gutter: 1.5em, box(width: 4in, text(size: 9.5pt)[
#figure(
  table(
    columns: 4, align: (left, left, right, right),
    [model], [setting], [training], [test],
    [Bernoulli naive Bayes], [$alpha$ = #bayes.default.value], ..scores(bayes.default),
    [], [$alpha$ = #bayes.chosen.value, chosen], ..scores(bayes.chosen),
    [Decision tree], [depth #tree.default.value], ..scores(tree.default),
    [], [depth #tree.chosen.value, chosen], ..scores(tree.chosen),
    [Multinomial naive Bayes], [all words, $alpha$ = 1], ..scores(r.multinomial),
  ),
  caption: [Accuracy with fixed and with chosen settings.],
)
]))[
Tuned naive Bayes is #fixed(100 * calc.abs(lead)) points #if lead >= 0 [ahead of] else [behind] the tuned tree.
Naive Bayes weighs every word of a document at once, whereas the tree consults only the few on one path,
each chosen from fewer documents than the last.
]
#if not r.stand_in [Cross-validation overstates the test accuracy. It mixes posts of all dates, so a reply
  often shares words with a training post that it quotes; the test posts come later, and lack that help.]
#figure(image("confusion.svg", height: 3.5in), caption: [Tuned
  Bernoulli naive Bayes on the test documents.])

= Sources

#set enum(numbering: "[1]")
+ The handout: Machine Learning, Fall 2017, Homework 1. It credits problem 1 to Murphy's exercise 2.2.
+ #if r.stand_in [The handwritten digits of Alpaydin and Kaynak, as scikit-learn bundles them.] else [20
  Newsgroups, collected by Ken Lang, in Jason Rennie's by-date split.]
