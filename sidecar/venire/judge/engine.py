"""The judge: reads replies, compares each two, and keeps what it has worked out."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from venire.judge import wording
from venire.judge.answer import ParsedReply
from venire.judge.comparison import compare
from venire.judge.job import AssessmentJob, PairKey, Panel, answered_pairs
from venire.judge.question import ParsedQuestion, study
from venire.judge.reader import read
from venire.judge.regression import Weights, weights_for
from venire.judge.types import Assessment, Comparison
from venire.text import english
from venire.text.cache import Cache
from venire.text.oracle import NeedsModelError, NoModels, Oracle
from venire.text.settings import JudgeSettings
from venire.text.shared_models import SharedModels
from venire.values import cldr
from venire.values.question import Question

if TYPE_CHECKING:
    from venire.text.models import Models

# Raise this with any change to the rules or the weights: certificates name it.
ALGORITHM = "7"

# Above these sizes, reading is too slow for an event loop.
_QUICK_REPLY_CHARS = 200
_QUICK_QUESTION_CHARS = 1000
_QUICK_DISTINCT = 12
_BULK_STEP_CHARS = 1_000_000

UNDECIDED = Comparison(False, "text", "the wording differs, and this preset uses no model")


class Judge:
    """Safe to share between threads. `usage` counts the models' calls and inputs."""

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings = settings
        self.shared_models = SharedModels(settings)
        self.usage = self.shared_models.usage
        self._weights: Weights = weights_for(settings.preset)
        self._questions: Cache[Question, ParsedQuestion] = Cache(500_000)
        self._answers: Cache[tuple[Question, str], ParsedReply] = Cache(2_000_000)
        self._comparisons: Cache[PairKey, Comparison] = Cache(8_000_000)

    def load_rules(self) -> None:
        """Load the word lists now, and not on first need."""
        english.stem("ready")
        cldr.english(), cldr.everywhere(), cldr.measures()

    def load(self) -> None:
        """As `load_rules`, and the models too."""
        self.load_rules()
        if self.settings.preset != "exact":
            self.models()

    def version(self, *, load: bool = True) -> dict[str, str]:
        """Without `load`, models that are not loaded yet, and so have judged nothing, have no revision."""
        version = {"algorithm": ALGORITHM, "preset": self.settings.preset}
        if not (load or self.shared_models.ready):
            return version | {f"{role}_model": name for role, (name, _) in self.settings.models().items()}
        if self.settings.preset != "exact":
            for role, model in self.models().located.items():
                version |= {f"{role}_model": model.name, f"{role}_revision": model.revision}
        return version

    def assess(self, question: Question, replies: Sequence[str]) -> Assessment:
        return self.assess_many([(question, replies)])[0]

    def assess_many(self, items: Sequence[Panel]) -> list[Assessment]:
        """Blocks. The NLI model sees the doubtful pairs of all the items in shared batches."""
        job = AssessmentJob(self, items, _BULK_STEP_CHARS)
        deque(job.steps, maxlen=0)
        return job.assessments

    def assess_quickly(self, question: Question, replies: Sequence[str]) -> Assessment | None:
        """What `assess` would give, or None if that takes a model or long text. Fit for an event loop."""
        distinct = sorted(set(replies))
        if len(distinct) > _QUICK_DISTINCT or any(len(reply) > _QUICK_REPLY_CHARS for reply in distinct):
            return None
        if question.schema or question.fields:
            return None
        if len(question.text) > _QUICK_QUESTION_CHARS and self._questions.get(question) is None:
            return None
        answers = {reply: self.read(question, reply) for reply in distinct}
        readings = {reply: answer.reading for reply, answer in answers.items()}
        try:
            comparisons = {
                pair: self.compare((question, *pair), answers, NoModels())
                for pair in answered_pairs(readings)
            }
        except NeedsModelError:
            return None
        return Assessment(readings, comparisons)

    def wording(self, question: Question, replies: Sequence[str], needed: int) -> str:
        """The most specific text that `needed` of a cluster's replies each say, else the bare answer."""
        answers = {reply: self.read(question, reply) for reply in set(replies)}
        return wording.choose(self._asked(question), [answers[reply] for reply in replies], needed)

    def reweigh(self, weights: Weights) -> None:
        """Score with other weights from now on. For fitting and measuring: `version` does not name them."""
        self._weights = weights
        self._comparisons.clear()

    def forget(self) -> None:
        """Empty every cache that holds text."""
        for cache in (self._questions, self._answers, self._comparisons):
            cache.clear()
        self.shared_models.forget()

    def models(self) -> "Models":
        """The models, loaded on first need. The preset `exact` has none."""
        return self.shared_models.loaded()

    def remembered(self, key: PairKey) -> Comparison | None:
        return self._comparisons.get(key)

    def _asked(self, question: Question) -> ParsedQuestion:
        return self._questions.get(question) or self._questions.put(
            question, study(question), len(question.text)
        )

    def read(self, question: Question, reply: str) -> ParsedReply:
        if known := self._answers.get((question, reply)):
            return known
        found = read(self._asked(question), reply)
        return self._answers.put((question, reply), found, len(reply) + len(question.text) // 16)

    def compare(self, key: PairKey, answers: dict[str, ParsedReply], oracle: Oracle) -> Comparison:
        """Raises NeedsModelError where the oracle does."""
        if known := self._comparisons.get(key):
            return known
        question, first, second = key
        exact = self.settings.preset == "exact"
        try:
            found = compare(
                self._asked(question),
                answers[first],
                answers[second],
                NoModels() if exact else oracle,
                self._weights,
                multilingual=self.settings.preset == "multilingual",
            )
        except NeedsModelError:
            if not exact:
                raise
            found = UNDECIDED
        return self._comparisons.put(key, found, len(question.text) // 16 + len(first) + len(second))
