"""From validated rows to a model: a fit for each sort of new case, and the decisions on them."""

import logging
from dataclasses import dataclass, replace
from itertools import pairwise
from time import monotonic

import numpy as np
import pandas as pd

from classbook.classify import verdicts
from classbook.classify.fallbacks import Fallback, KnownValues
from classbook.classify.findings import FindingKind
from classbook.classify.labels import find_positive
from classbook.classify.learners import encoder_hint, open_encoder
from classbook.classify.learners.predictor import Predictor
from classbook.classify.metrics import summary
from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import positive_class
from classbook.classify.metrics.thresholds import ThresholdObjective
from classbook.classify.model import Model
from classbook.classify.options import ONLINE, TrainOptions, has_target, needs_scores
from classbook.classify.profile import Profile
from classbook.classify.results import SelfTraining
from classbook.classify.seen import SeenRows
from classbook.classify.validation.coded import factorize_pairs
from classbook.classify.validation.holding_out import periods
from classbook.classify.validation.stage import StricterFolds, Validation
from classbook.classify.validation.units import Unit
from classbook.errors import InputError
from classbook.reading.batches import Examples
from classbook.reading.frames import columns_of
from classbook.reading.messages import warn
from classbook.reading.options import MAX_CATEGORIES
from classbook.search.estimates import HeldOut
from classbook.search.folds import sample_order
from classbook.search.leaderboard import LeaderboardRow
from classbook.search.plan import DEFAULT_PLAN, Plan

SELF_SCORING = ("best", "boost")  # Their own folds give held-out probabilities for nothing.
# The final model gets this share of a fit's time, if it must then be fitted again in each fold.
FINAL_SHARE = 0.3
# In self-training, the first model gets this share, as about a dozen are made.
TEACHER_SHARE = 0.1
# This share of a time limit is left for learning, however long the reading took.
MIN_LEARNING_SHARE = 0.1
# A class is hidden if it is seldom the likeliest, and finding that out may cost a fit in each fold.
# That is done if the positive class of two has at most MAX_RARE_SHARE of the rows, or if the model
# recalls under MAX_OWN_RECALL of some class in OWN_ROWS of its own training rows.
MAX_RARE_SHARE = 0.35
MAX_OWN_RECALL = 0.4
OWN_ROWS = 1000
INDEPENDENT_PERIODS = 30  # Where neighbours in time are alike, an interval counts this many cases.

log = logging.getLogger(__name__)


@dataclass
class Fit:
    """A predictor, and what came of holding rows out as its plan says."""

    predictor: Predictor
    held_out: HeldOut | None
    leaderboard: list[LeaderboardRow]
    self_training: SelfTraining | None = None
    units: tuple[Unit, ...] = ()  # Its folds hold these out.


@dataclass
class Trained:
    """A model, with the held-out answers of its strictest folds, which give the main estimate."""

    model: Model
    examples: Examples  # It learned from these.
    scored: Scored | None
    units: tuple[Unit, ...]


class Fitter:
    """Makes the fits of one run. The time limit runs from the moment that this is made."""

    def __init__(self, options: TrainOptions) -> None:
        self.options = options
        self.started = monotonic()

    def train(self, validation: Validation, scored: bool = False) -> Trained:
        """Return the model. Held-out rows are scored if anything needs them, or `scored` asks.

        The first fit is for subjects and times that training saw. Each further one holds out more
        of those units, and is kept only if it scores clearly worse. The last one kept is the lead.
        """
        self._prepare(validation, scored)
        # The rows are summarised first, so that the fits know how much time is left for them.
        typical, seen = self._summarise_rows()
        fits = [self._fit(self._kinds_for_known_units(), validation.plan)]
        for stricter in validation.stricter:
            fit = self._fit_for_new_units(stricter)
            assert fit.held_out and fits[-1].held_out
            # Validation's cheap model suspected a leak. This one must be worse too, to confirm it.
            if verdicts.is_clearly_worse(fit.held_out, fits[-1].held_out, stricter.units[-1]):
                fits.append(fit)
                self.strictest = stricter
        model = self._assemble(fits, typical, seen)
        lead = fits[-1]
        answers = self._decide(model, fits) if lead.held_out else None
        return Trained(model, validation.examples, answers, lead.units)

    def _prepare(self, validation: Validation, scored: bool) -> None:
        options = self.options
        self.validation = validation
        self.classes = validation.examples.class_numbers()[0]
        if has_target(options) and len(self.classes) != 2:
            raise InputError(
                f"--precision and --recall need two classes, and here are {len(self.classes)}. "
                "With more, give `predict` a --threshold and a --positive."
            )
        named = None if options.positive is None else find_positive(options.positive, self.classes)
        self.objective = ThresholdObjective(
            options.metric or DEFAULT_PLAN.metric,
            positive_class(validation.y, named),
            options.precision,
            options.recall,
        )
        kinds = validation.schema.kinds
        self.encoder = open_encoder(options.encoder, options.model, kinds)
        if not self.encoder and (
            hint := encoder_hint(options.model, kinds, validation.examples.rows)
        ):
            log.info("%s", hint)
        has_second_figure = bool(validation.stricter or validation.strong_columns)
        self.is_scored = scored or has_second_figure or needs_scores(options) or self._is_rare()
        # This counts down the fits that are still to come, which share the time that is left.
        self.fits_left = 1 + len(validation.stricter) + bool(validation.strong_columns)
        self.strictest = StricterFolds([], kinds, validation.plan)

    def _kinds_for_known_units(self) -> dict[str, str]:
        """Naive Bayes pools numbers into ranges, so it takes a subject's number as a category."""
        kinds = self.validation.schema.kinds
        if self.options.model not in ONLINE or not self.validation.stricter:
            return kinds
        units = self.validation.stricter[-1].units
        named = [unit for unit in units if unit.is_identifier and unit.n_values <= MAX_CATEGORIES]
        return kinds | {unit.features[0]: "category" for unit in named}

    @property
    def _chooses_metric(self) -> bool:
        return not (self.options.metric or has_target(self.options))

    def _is_rare(self) -> bool:
        positive = self.objective.positive
        if not self._chooses_metric or positive is None:
            return False
        weights = self.validation.plan.weights
        return bool(np.average(self.validation.y == positive, weights=weights) <= MAX_RARE_SHARE)

    def _misses_a_class(self, predictor: Predictor) -> bool:
        if not self._chooses_metric:
            return False
        rows = sample_order(self.validation.y)[:OWN_ROWS]
        y = self.validation.y[rows]
        guesses = predictor.probabilities(self.validation.examples.rows.iloc[rows]).argmax(axis=1)
        counts = np.bincount(y)
        is_missed = np.bincount(y, guesses == y) < MAX_OWN_RECALL * counts
        return bool(np.any(is_missed & (counts >= verdicts.MIN_MISSED_ROWS)))

    def _fit(self, kinds: dict[str, str], plan: Plan) -> Fit:
        options = self.options
        examples = self.validation.examples
        y = self.validation.y
        plan = replace(plan, metric=self.objective.metric, seed=options.seed)
        plan = replace(plan, positive=self.objective.positive)
        share = 1.0
        if examples.unlabelled is not None:
            share = TEACHER_SHARE
        elif self.is_scored and options.model not in SELF_SCORING:
            share = FINAL_SHARE
        encoder = self.encoder if "text" in kinds.values() else None
        predictor = Predictor.new(options.model, kinds, encoder)
        result = predictor.fit(examples.rows, examples.labels, self._timed(plan, share))
        fit = Fit(predictor, result.held_out, result.leaderboard)
        if examples.unlabelled is not None:
            from classbook.classify.learners.unlabelled import self_train

            rows = examples.rows
            taught = self_train(
                predictor, rows, y, examples.unlabelled, self._timed(plan), self.objective
            )
            fit = Fit(taught.predictor, taught.held_out, result.leaderboard, taught.outcome)
        elif fit.held_out is None and (self.is_scored or self._misses_a_class(predictor)):
            from classbook.classify.learners.held_out import hold_out  # It imports scikit-learn.

            fit.held_out = hold_out(options.model, kinds, examples.rows, y, self._timed(plan))
        if fit.held_out:
            fit.held_out = replace(fit.held_out, unsure_classes=self.validation.unsure_classes)
        self.fits_left -= 1
        return fit

    def _timed(self, plan: Plan, share: float = 1.0) -> Plan:
        """Return the plan with a share of the time that is left for this fit."""
        limit = self.options.time_limit
        if limit is None:
            return plan
        left = max(limit - (monotonic() - self.started), MIN_LEARNING_SHARE * limit)
        return replace(plan, time_limit=share * left / self.fits_left)

    def _fit_for_new_units(self, stricter: StricterFolds) -> Fit:
        fit = self._fit(stricter.kinds, stricter.plan)
        assert fit.held_out
        # An interval must count the coarsest unit's cases, as its rows are right or wrong together.
        cases = fit.held_out.cases
        for unit in stricter.units:
            codes = unit.codes
            if unit.kind is FindingKind.TIME:
                codes = periods(codes, 1 + len(codes) // INDEPENDENT_PERIODS)
            cases = min(cases, codes[fit.held_out.positions], key=lambda each: len(pd.unique(each)))
        return replace(
            fit, held_out=replace(fit.held_out, cases=cases), units=tuple(stricter.units)
        )

    def _summarise_rows(self) -> tuple[Profile, SeenRows]:
        validation = self.validation
        rows = validation.examples.rows
        typical = Profile()
        typical.add(rows, validation.schema.kinds)
        cases = factorize_pairs(validation.plan.copies_of(len(rows)), validation.y)
        seen = SeenRows()
        seen.add(rows, validation.schema, cases)
        return typical, seen

    def _assemble(self, fits: list[Fit], typical: Profile, seen: SeenRows) -> Model:
        validation = self.validation
        if not all(unit.features for unit in fits[-1].units):
            fits = fits[-1:]  # With no column of time, any new row is taken to be a later one.
        model = Model(validation.schema, fits[0].predictor)
        model.typical = typical
        model.seen = seen
        for before, fit in pairwise(fits):
            known = [self._known_values(unit) for unit in fit.units[len(before.units) :]]
            model.fallbacks.append(Fallback(known, fit.predictor))
        model.recurring = validation.recurring
        model.true_shares = validation.true_shares
        model.metric = self.objective.metric
        model.findings = list(validation.findings)
        model.leaderboard = fits[-1].leaderboard
        model.unlabelled = fits[-1].self_training
        if self.objective.positive is not None:
            model.positive = self.classes[self.objective.positive]
        set_positive(model, self.options.positive)
        if self.options.unlabelled and validation.examples.unlabelled is None:
            warn("--unlabelled has nothing to learn from: no label is blank.")
        return model

    def _known_values(self, unit: Unit) -> KnownValues:
        kinds = {name: self.validation.schema.kinds[name] for name in unit.features}
        known = KnownValues(kinds, unit.kind is FindingKind.TIME)
        known.add(columns_of(self.validation.examples.rows[unit.features]))
        return known

    def _decide(self, model: Model, fits: list[Fit]) -> Scored:
        """Settle the thresholds and estimates by the strictest folds, and return their answers."""
        lead = fits[-1].held_out
        assert lead
        objective = self.objective
        finding = verdicts.hidden_class(lead, objective, self.classes)
        if finding and self._chooses_metric:
            objective = replace(objective, metric="f1")
            model.findings.append(finding)
        model.metric = objective.metric
        model.thresholds = objective.thresholds(lead)
        model.target = objective.outcome(lead)
        answers = objective.scored(lead)
        all_units = fits[-1].units
        model.estimates = [summary.estimate(answers, verdicts.case_of(all_units, all_units))]
        for fit in reversed(fits[:-1]):
            assert fit.held_out
            known = objective.scored_by(fit.held_out, model.thresholds)
            model.estimates.append(summary.estimate(known, verdicts.case_of(fit.units, all_units)))
        model.findings += verdicts.on_units(all_units, model.estimates, model.metric)
        model.findings += verdicts.never_predicted(answers, self.classes)
        if self.validation.strong_columns:
            self._score_without_strong_columns(model, objective, lead)
        return answers

    def _score_without_strong_columns(
        self, model: Model, objective: ThresholdObjective, lead: HeldOut
    ) -> None:
        names = self.validation.strong_columns
        kinds = {
            feature: kind
            for feature, kind in self.strictest.kinds.items()
            if set(names).isdisjoint(model.schema.sources(feature))
        }
        held_out = self._fit(kinds, self.strictest.plan).held_out if kinds else None
        if held_out and verdicts.gains_much(lead, held_out):
            without = summary.estimate(objective.scored(held_out), verdicts.case_without(names))
            model.findings.append(
                verdicts.on_strong_columns(names, model.estimates[0], without, model.metric)
            )
            model.estimates.append(without)


def set_positive(model: Model, name: object) -> None:
    """Make the class of this name, if one is named, the one that matters."""
    if name is not None:
        model.positive = model.classes[find_positive(name, model.classes)]
