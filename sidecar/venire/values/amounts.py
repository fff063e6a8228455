"""The form of an answer that is a number."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from venire.values.forms import FoundValue, Place
from venire.values.languages import LETTER, UNSPACED, Style, words_in
from venire.values.numerals import NUMBER_WORDS
from venire.values.plain import PlainForm
from venire.values.quantities import may_open_quantity, read_quantity
from venire.values.scales import read_scale
from venire.values.stated import Amount, Stated
from venire.values.types import Quantity, TwoReadingsError
from venire.values.units import unit_named

_SUM = re.compile(r"[-+*/×÷x()$€£%\d., ]*\d[%)]? ?[-+*/×÷x] ?[-+*/×÷x()$€£%\d., ]+= ?(?=[^=]+$)")
_IN_BRACKETS = re.compile(rf"(?<=\d) \(({LETTER}{{1,24}}(?: {LETTER}{{1,24}})?)\)")
_NEXT_WORD = re.compile(
    rf"[ -]?([\u30a1-\u30fe]+|[\u3400-\u9fff]|[\uac00-\ud7af]+|(?:(?![{UNSPACED}]){LETTER})+)"
)
_OWN_SCALE = re.compile(r"\d ?\w+")
_MAX_LABEL_WORDS = 3
_MAX_NEW_LABEL_WORDS = 2
_MAX_WHOLE_DIGITS = 40


def whole_number(reply: str) -> Stated | None:
    """A reply of nothing but digits, as a program gives. No question or language changes how it reads."""
    padded = reply.startswith("0") and reply != "0"
    if padded or len(reply) > _MAX_WHOLE_DIGITS or not (reply.isascii() and reply.isdecimal()):
        return None
    value = Fraction(int(reply))
    return Stated(reply, Amount(Quantity(value, value, literal=reply), reply))


class AmountForm(PlainForm):
    missing = "it states no one number"

    def read(self, sentence: str, place: Place) -> FoundValue | None:
        if worked := _SUM.match(sentence[:200]):
            sentence = sentence[worked.end() :]
        return super().read(_IN_BRACKETS.sub(r" \1", sentence), place)

    def why_doubted(
        self, found: FoundValue, place: Place, earlier: Sequence[str], later: Sequence[str]
    ) -> str | None:
        # "3 (in millions of dollars)" is not 3.
        if any(self._scales(_OWN_SCALE.sub("", text)) for text in (found.tail, *later[:1])):
            return "its scale stands apart from its number"
        return super().why_doubted(found, place, earlier, later)

    def is_rival(self, stated: Stated, other: Stated) -> bool:
        """After a number alone, other figures are its working, unless the reply closes on one."""
        alone = re.match(rf"[*_\s]*{re.escape(stated.text)}[*_]*(?:[.\n,;]| \(| [-–—] |$)", self.reply)
        closes = self.reply.rstrip(".* \n").endswith(other.text)
        return not alone or (closes and _dimension(stated) == _dimension(other) != "")

    def value_at(self, text: str, start: int) -> tuple[Stated, int] | None:
        first = re.compile(r"[^\W\d]+|\d+|\S").match(text, start)
        if first is None or not (first[0][0] in "0123456789-+–.<>%" or may_open_quantity(first[0])):
            return None
        if first[0] in "-–." and text[start - 1 : start].isalnum() and text[start - 1].isascii():
            return None
        found = read_quantity(text, start, self.given.style(text))
        if found is None or re.match(r"0\d", first[0]):
            return None
        quantity, end = found
        digits = text[start:end]
        # 5m may be metres or millions, and 5L litres or lakhs.
        if re.search(r"\d[mL]$", digits) and not (quantity.unit and quantity.unit.is_money):
            raise TwoReadingsError(digits, "the unit after a space", "the whole number in digits")
        label, after = ((), end) if quantity.unit else self._label(text, end)
        rate, last = self._rate(text, after)
        # The question's own noun needs no repeating: "How many seats?" has the answer 73.
        shown = last if last > after else after if any(map(self.given.is_new, label)) else end
        amount = Amount(quantity, digits, tuple(map(_singular, label)), rate)
        return Stated(text[start:shown], amount), last

    def with_words(self, stated: Stated, sentence: str, new: list[str], known: int) -> Stated | None:
        """Its words stay with the number, in the comparison and in the wording: "fell" is not "rose"."""
        if not isinstance(stated.value, Amount) or known == 0 or len(set(new)) > known + 1:
            return None
        return Stated(sentence.rstrip(".。"), replace(stated.value, remarks=frozenset(new)))

    def with_subject(self, stated: Stated, new: list[str]) -> Stated:
        """A loss of 5 is not a profit of 5, though either agrees with a bare 5."""
        value = stated.value
        return (
            replace(stated, value=replace(value, remarks=frozenset(new)))
            if isinstance(value, Amount)
            else stated
        )

    def _label(self, text: str, end: int) -> tuple[tuple[str, ...], int]:
        """The words after a bare number, which are its unit."""
        pattern, words, new = self.given.lexicon.pattern, list[str](), 0
        stops = pattern("negation", "condition", "contrast", "hedge", "modifier", "per")
        while len(words) < _MAX_LABEL_WORDS and (found := _NEXT_WORD.match(text, end)):
            word = found[1].lower()
            new += self.given.is_new(word) and len(word) > 1
            stop = self.given.is_frame(word) or stops.match(text, found.start(1)) or word in NUMBER_WORDS
            if stop or new > _MAX_NEW_LABEL_WORDS or (words and self._scales(word)) or _is_numeral(word):
                break
            words.append(word)
            end = found.end()
        return tuple(words), end

    def _rate(self, text: str, end: int) -> tuple[tuple[str, ...], int]:
        per = self.given.lexicon.pattern("per").pattern
        found = re.compile(rf" ?(?:/|{per}) ?({LETTER}{{1,24}})", re.I).match(text, end)
        if found is None:
            return (), end
        word = found[1].lower()
        unit = unit_named(found[1], foreign=self.given.style(text) is not Style.ENGLISH)
        name = f"{unit.size} {unit.dimension}" if unit else _singular(word)
        return () if self.given.has(word) else (name,), found.end()

    def _scales(self, text: str) -> bool:
        style = self.given.style(text)
        return any(len(word) > 3 and read_scale(word, 0, style, money=False) for word in words_in(text))


def _dimension(stated: Stated) -> str:
    return stated.value.quantity.dimension if isinstance(stated.value, Amount) else ""


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


def _is_numeral(word: str) -> bool:
    return len(word) == 1 and (word.isnumeric() or word == "π")
