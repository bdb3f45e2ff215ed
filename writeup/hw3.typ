#import "style.typ": *
#import "problems.typ": hw3, part, problem
#let r = json("values.json")
#let (boosted, best) = (r.BoostedDT, r.BestClassifier)
// Results without the scripts' figures come from other learners, whose method is not described here.
#let scripts = r.at("scripts", default: none)
// Only version 0.1 tried the unlabelled rows. It also cross-validated a compiled twin of the booster.
#let tried-unlabelled = "unlabelled_rows" in r
#let printed(lines, caption) = figure(
  table(columns: 2, align: left, [model], [test accuracy], ..lines.map(line => (line.model, line.accuracy)).flatten()),
  caption: caption,
)
#show: report.with(title: "Homework 3", subtitle: [Kernels, decisions, boosting and naive Bayes \ #r.author])

#if r.stand_in {
  notice[*Stand-in data.* The course's challenge files were not found. Part II uses scikit-learn's
    digits 1 to 9, reduced to #r.features components, so its figures and predictions are not
    the challenge's.]
}

= Part I: Problem set

#problem(hw3, "1")
Multiply the components, and take out the factors that do not depend on $i$:
$ phi.alt(x) dot phi.alt(x')
  = sum_(i=0)^oo (e^(-x^2 \/ 2) x^i) / sqrt(i!) dot (e^(-x'^2 \/ 2) x'^i) / sqrt(i!)
  = e^(-(x^2 + x'^2) \/ 2) sum_(i=0)^oo (x x')^i / i!. $
The remaining sum is the Taylor series of $e^z$ at $z = x x'$, which converges for every $z$.
#answer[$phi.alt(x) dot phi.alt(x') = e^(-(x^2 - 2 x x' + x'^2) \/ 2) = e^(-(x - x')^2 \/ 2) = K(x, x')$. #h(1fr) $qed$]

#problem(hw3, "2")
#part(hw3, "2", "a")
The handout proves this; here is a shorter route. Predicting 0 has the expected loss $L_0 = 10 p_1$,
and predicting 1 has $L_1 = 5 (1 - p_1)$. As $p_1$ grows, $L_0$ rises and $L_1$ falls. So they cross
once, and 0 is the better action below the crossing and 1 above it.

#part(hw3, "2", "b")
Predict 1 when $L_1 <= L_0$, that is, when $5 - 5 p_1 <= 10 p_1$, or $p_1 >= 5 \/ 15$.
#answer[$theta = 1 \/ 3$. It is under one half because missing a 1 is the dearer mistake.]

#problem(hw3, "3")
The rule is $hat(Y) = op("arg max", limits: #true)_y P(y) product_j P(x_j | y)$. The priors are equal, so it predicts T when
$ P(x_1 | Y = "T") P(x_2 | Y = "T") >= P(x_1 | Y = "F") P(x_2 | Y = "F"). $

#part(hw3, "3", "a")
With $X_1$ alone, T favours T ($0.8 > 0.3$) and F favours F ($0.7 > 0.2$), so $hat(Y) = X_1$. With
$X_2$ alone, $0.5 > 0.1$ and $0.9 > 0.5$ give $hat(Y) = X_2$. Each rule errs when its attribute differs from $Y$:
$ P(X_1 != Y) = 0.5 dot 0.2 + 0.5 dot 0.3, quad P(X_2 != Y) = 0.5 dot 0.5 + 0.5 dot 0.1. $
#answer[0.25 with $X_1$ alone, and 0.30 with $X_2$ alone.]

#part(hw3, "3", "b")
Each joint probability is $0.5 P(x_1 | y) P(x_2 | y)$. The rule picks the larger in each row, and errs
with the probability of the other.
#align(center, block(breakable: false, table(
  columns: 6, align: center,
  $x_1$, $x_2$, $P(x_1, x_2, Y = "T")$, $P(x_1, x_2, Y = "F")$, $hat(Y)$, [error],
  [T], [T], [0.200], [0.015], [T], [0.015],
  [T], [F], [0.200], [0.135], [T], [0.135],
  [F], [T], [0.050], [0.035], [T], [0.035],
  [F], [F], [0.050], [0.315], [F], [0.050],
)))
#answer[$0.015 + 0.135 + 0.035 + 0.050 = 0.235$, which is below both 0.25 and 0.30.]

#part(hw3, "3", "c")
Naive Bayes now scores each class by $0.5 P(x_1 | y) P(x_2 | y)^2$. The data are distributed as before,
so the chance of each error still comes from the table in (b).
#align(center, block(breakable: false, table(
  columns: 6, align: center,
  $x_1$, $x_2 = x_3$, [score of T], [score of F], $hat(Y)$, [error],
  [T], [T], [0.1000], [0.0015], [T], [0.015],
  [T], [F], [0.1000], [0.1215], [F], [0.200],
  [F], [T], [0.0250], [0.0035], [T], [0.035],
  [F], [F], [0.0250], [0.2835], [F], [0.050],
)))
#answer[$0.015 + 0.200 + 0.035 + 0.050 = 0.30$. The rule has become $hat(Y) = X_2$.]

#part(hw3, "3", "d")
#answer[Naive Bayes takes $X_2$ and $X_3$ to be independent given $Y$, so it counts one piece of evidence
  twice. The doubled evidence overrules the stronger attribute $X_1$, and flips the decision at
  $(x_1, x_2) = ("T", "F")$ to the less likely class.]

#part(hw3, "3", "e")
#answer[No: logistic regression fits all its weights together to maximise $P(Y | X)$, and assumes no
  independence. The copies enter only through $w_2 + w_3$, so they share the weight that $X_2$ had
  alone and the predictions stay the same.]

#problem(hw3, "4")
The expected losses are $L_0 = 10 p_1$ for predicting 0, $L_1 = 10 (1 - p_1)$ for predicting 1, and
$L_r = 3$ for rejecting.

#part(hw3, "4", "a")
#answer[$L_0 = 2$, $L_1 = 8$ and $L_r = 3$, so predict 0.]

#part(hw3, "4", "b")
#answer[$L_0 = 4$, $L_1 = 6$ and $L_r = 3$, so reject.]

#part(hw3, "4", "c")
Nothing is asked here. The reason is as in 2(a): $L_0$ rises with $p_1$, $L_1$ falls and $L_r$ is flat,
so each action is best on one interval.

#part(hw3, "4", "d")
Now $L_1 = 5 (1 - p_1)$. Rejecting is at least as good as predicting 0 when $3 <= 10 p_1$, or $p_1 >= 0.3$.
It is at least as good as predicting 1 when $3 <= 5 (1 - p_1)$, or $p_1 <= 0.4$.
#answer[$theta_0 = 0.3$ and $theta_1 = 0.4$.]
#figure(image("reject.svg", width: 75%), caption: [The expected loss of each action in 4(d). The best
  action is drawn thick, and the reject region is shaded.])

= Part II: Programming exercises

== 1 #h(0.5em) Challenge: generalising to unseen data

There are #count(r.train_rows) labelled rows and #count(r.test_rows) test rows, with #r.features
features and #r.classes.len() classes.
#align(center, table(
  columns: if r.stand_in { 4 } else { 3 }, align: (x, _) => if x == 0 { left } else { center },
  [model], [expected accuracy], [95% interval], ..if r.stand_in { ([true test accuracy],) },
  ..for name in ("BoostedDT", "BestClassifier") {
    let model = r.at(name)
    (name, strong(percent(model.expected_accuracy)), interval(model.expected_interval))
    if r.stand_in { (percent(model.test_accuracy),) }
  },
))
The best of many cross-validated scores is partly luck. These estimates remove that luck: the choice of
model is repeated on part of the out-of-fold predictions, and scored on the rest [3].
The two models agree on #percent(r.agreement) of the test rows.

=== 1.1 #h(0.5em) The boosted decision tree

#let best-cuts = boosted.at("cuts", default: none) == "best" // not all stored results say
`BoostedDT` runs AdaBoost-SAMME [2]. A tree of weighted error $epsilon$ gets the vote
$beta = 1/2 (ln (1 - epsilon) / epsilon + ln(K - 1))$. The rows that it gets wrong are scaled by $e^beta$,
and the others by $e^(-beta)$.
#if scripts != none [
  Its trees are scikit-learn's, on the data's own columns.
  #if best-cuts [Each takes the best cuts, and breaks ties with a seed of its own round.]
  #printed(scripts.iris, [What `test_boostedDT.py` prints: iris, split 50:50. On one split, chance moves
    either model by a flower or two, so compare the means.])
]

Cross-validation in #r.folds folds compared #boosted.settings_tried pairs of depth and rounds, and chose
*#boosted.rounds rounds of depth #boosted.depth*. That pair scored #percent(boosted.winning_accuracy)\;
corrected for having been chosen, its expected accuracy is *#percent(boosted.expected_accuracy)*.
#if best-cuts and tried-unlabelled [For speed, the folds' trees were grown from presorted columns, which can
  change only how ties are broken. The predictions come from `boostedDT.py` itself.]
#figure(image("rounds.svg", width: 78%), caption: [Error against rounds, for each depth. The earliest
  rounds lie above the frame.])
#figure(image("confusion.svg", width: 42%), caption: [The chosen booster's out-of-fold predictions.])

=== 1.2 #h(0.5em) The best classifier

#let members = best.leaderboard.filter(row => row.weight > 0).sorted(key: row => -row.weight)
The best classifier that the search found is a weighted average of the class probabilities of
#members.len() #if members.len() == 1 [model] else [models].
Its members, with their settings and weights, are:
#members.map(row => [#row.name (#percent(row.weight))]).join("; ").
They come from #best.leaderboard.len() candidates, which were cross-validated on the same folds.
The candidates' scores were calibrated into probabilities, and the weights were chosen to lower the
squared error of those probabilities out of fold.
Each member was then trained again on all #count(r.train_rows) labelled rows.
#if tried-unlabelled {
  let extra = r.unlabelled_rows
  [The unlabelled rows are not used: the heaviest member scores #percent(extra.without) without them and
    #percent(extra.self_training) after self-training on them, and label spreading scores
    #percent(extra.label_spreading).]
} else [The unlabelled rows are not used.]
The expected accuracy is *#percent(best.expected_accuracy)*, with a 95% interval of
#interval(best.expected_interval).

#figure(image("leaderboard.svg", width: 95%), caption: [The leading candidates.])

== 2 #h(0.5em) Naive Bayes

`NaiveBayes` counts the examples in each class, and the amount $N_(y i)$ of feature $i$ in class $y$. It
estimates $hat(p)_(y i) = (N_(y i) + 1) \/ (sum_j N_(y j) + d)$, and normalises the log scores by a softmax
with the maximum subtracted. `OnlineNaiveBayes` adds to the same counts, and opens a new set of them for a
new label. Since sums do not depend on order, and the counts themselves are never smoothed, any split of a
stream gives the batch model.
#if scripts != none {
  printed(scripts.digits + scripts.online, [What `test_naiveBayes.py` and `test_onlineNaiveBayes.py` print:
    handwritten digits, split 50:50. The online model learns one row at a time.])
}

= Sources

#set enum(numbering: "[1]")
+ The handout: CSE 446, Machine Learning, Assignment 3 (2020).
+ SAMME is due to Zhu, Zou, Rosset and Hastie, "Multi-class AdaBoost" (2009), and is used as [1] states it.
+ The booster's estimate, BBC-CV, repeats the choice on bootstrap samples. It is due to Tsamardinos, Greasidou and Borboudakis (2018).
+ scikit-learn supplies the booster's member trees, the search's stock candidates, and the iris and digits data.
