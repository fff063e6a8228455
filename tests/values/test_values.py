"""Numbers, dates, versions and choices: read whole, or not at all."""

from fractions import Fraction

import pytest

from venire.errors import BadInputError
from venire.values import wording
from venire.values.question import AnswerType, Question
from venire.values.reader import Stated, bare_answer, read_answer
from venire.values.stated import agree
from venire.values.times import seconds_of

FEE = Question("What is the fee for invoice 8810?", AnswerType.NUMBER)
BEDS = Question("How many beds are free?", AnswerType.NUMBER)
GERMAN = Question("Wie hoch ist die Gebühr?", AnswerType.NUMBER)
SALES = Question("How did sales change?", AnswerType.NUMBER)
DUE = Question("When is the rent due?", AnswerType.DATE)
PIN = Question("Which Python version do we run?", AnswerType.VERSION)
PLAN = Question("Which tier? A) Free B) Team, if paid yearly C) Firm", AnswerType.CHOICE, ("A", "B", "C"))


def text_of(question, reply):
    found = read_answer(question, reply)
    return found.text if isinstance(found, Stated) else None


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        (BEDS, "There are 41 beds.", "41"),
        (BEDS, "41. The ward has 60, and 19 are taken.", "41"),
        (BEDS, r"So \(60 - 19 = \boxed{41}\).", "41"),
        (BEDS, "Final answer: 60 - 19 = 41", "41"),
        (BEDS, "The ward has 60 beds, and 41 are free.", None),
        (BEDS, "Not 41.", None),
        (BEDS, "I doubt there are 41.", None),
        (BEDS, "max. 41", None),
        (FEE, "For invoice 8810, the fee is $35.", "$35"),
        (FEE, "Invoice 8810 lapsed.", None),
        (FEE, "Base: $50\nDiscount: $15\nFee: $35", "$35"),
        (FEE, "The fee is $50. A discount brings it to $35.", None),
        (FEE, "$35, if it is paid today.", None),
        (FEE, "Final answer: $35 (the base less a discount)", "$35"),
        (FEE, "Final answer: 3 (in millions of dollars)", None),
        (FEE, "($1,200)", None),
        (FEE, "- $35", None),
        (FEE, r"-\boxed{35}", "-35"),
        (FEE, "$35 short", None),
        (FEE, "1.250 €", None),
        (FEE, "$4 mil", None),
        (FEE, "4m", None),
        (FEE, "8.000", None),
        (FEE, "3.142", "3.142"),
        (FEE, "62 B", None),
        (FEE, "9,1 bn", None),
        (FEE, "$35. With postage you pay $41.", None),
        (FEE, "Answer: 35\n(Amounts are in thousands.)", None),
        (FEE, "It went unpaid, so the answer is $35.", "$35"),
        (GERMAN, "Sie beträgt 3,2 km.", "3,2 km"),
        (DUE, "4 March 2031. It has since moved to 9 March 2031.", None),
        (DUE, "4 марта 2031 года.", "4 марта 2031 года"),
        (PIN, "3.13.0 (rolled back to 3.12.4 at noon)", None),
        (PIN, "Python 3.10\nIt came out in 2021.", "3.10"),
        (PLAN, "Too small:\n1. A\n2. B", None),
        (PLAN, "The tier is B.", "B"),
        (FEE, "The net charges were €1.4bn.", "€1.4bn"),
        (FEE, "Les frais sont de 2 340,75 €.", "2 340,75 €"),
        (FEE, "They claim charges were €40.", None),
        (FEE, '{"answer": 35, "invoice": 8810}', "35"),
        (FEE, '{"answer": 35, "scale": "thousand"}', None),
        (DUE, "4 March 2031, 9:00 (UTC-8)", None),
        (FEE, '{"answer": 35, "currency": "MXN"}', "35 MXN"),
        (GERMAN, "Die Gebühr beträgt 12,50 €.", "12,50 €"),
        (GERMAN, "Die Gebühr beträgt nicht 12,50 €.", None),
        (GERMAN, "1.250", None),
        (GERMAN, '{"answer": 1.250}', "1.250"),
        (SALES, "Sales dropped by 8%.", None),
        (SALES, "Final answer: Sales dropped by 8%.", "Sales dropped by 8%"),
        (DUE, "The rent is due on Tuesday, 4 March 2031.", "Tuesday, 4 March 2031"),
        (DUE, "Monday, 4 March 2031", None),
        (DUE, "2031-03-04T09:00:00+01:00", "2031-03-04T09:00:00+01:00"),
        (DUE, "4 March 2031 at noon", None),
        (DUE, "the end of March 2031", None),
        (DUE, "04/03/2031", None),
        (PIN, "We run Python 3.10.0.", "3.10.0"),
        (PIN, "3.10 or later", None),
        (PIN, ">=3.10", None),
        (PLAN, "B) Team, if paid yearly", "B"),
        (PLAN, "The answer is (C) Firm.", "C"),
        (PLAN, "A) Firm", None),
        (PLAN, "The answer is (B) or (C).", None),
        (PLAN, "A) Free\nB) Team\nNeither has enough seats.", None),
        (PLAN, "A larger tier is needed.", None),
    ],
)
def test_a_reply_is_read_whole_or_not_at_all(question, reply, expected):
    assert text_of(question, reply) == expected


@pytest.mark.parametrize(
    ("question", "first", "second", "same"),
    [
        (GERMAN, "1.250,50 €", "EUR 1250.5", True),
        (GERMAN, "1.250 €", "1250 Euro", True),
        (GERMAN, "2,5 Mio. €", "2 500 000 €", True),
        (GERMAN, "21 Tage", "3 Wochen", True),
        (GERMAN, "3 Raten", "3 Mahnungen", False),
        (GERMAN, "3 Raten", "3", True),
        (FEE, "₹2 lakhs", "INR 2,00,000", True),
        (FEE, "3万5000円", "35000 JPY", True),
        (FEE, "٣٥٫٥", "35.5", True),
        (FEE, "CHF 1'200", "1200 Swiss francs", True),
        (FEE, "$70 MXN", "70 MXN", True),
        (SALES, "The gain was 8%.", "The loss was 8%.", False),
        (GERMAN, "R$ 45 mil", "45000 BRL", True),
        (FEE, "1억 2천만", "120000000", True),
        (FEE, "70 NOK", "70 DKK", False),
        (FEE, "–€70", "€70", False),
        (FEE, "$70 per month", "$70 per year", False),
        (FEE, "one and a half million", "1,500,000", True),
        (FEE, "3 to 5 million", "3,000,000-5,000,000", True),
        (SALES, "Final answer: Sales dropped by 8%.", "Final answer: Sales grew by 8%.", False),
        (DUE, "4. März 2031", "4 марта 2031 г.", True),
        (DUE, "2031-03-04T09:00:00+01:00", "4 March 2031 at 8 am UTC", True),
        (DUE, "2031-03-04T09:00:00Z", "2031-03-04T21:00:00Z", False),
        (DUE, "2031-03-04 09:00 CET", "2031-03-04 09:00 EST", False),
        (DUE, "2031-03-04T09:00:00Z", "2031-03-04", False),
        (PIN, "v3.10.0", "3.10", True),
        (PIN, "3.10", "3.1", False),
    ],
)
def test_two_statements_agree_only_if_nothing_in_them_differs(question, first, second, same):
    assert agree(read_answer(question, first), read_answer(question, second), Fraction(0)) == same


@pytest.mark.parametrize(
    ("question", "replies", "expected"),
    [
        (FEE, ["35", "35", "35 credits"], "35"),
        (FEE, ["35", "$35", "$35"], "$35"),
        (DUE, ["4 March", "4 March", "4 March 1999"], "4 March"),
        (PIN, ["3.10.0", "3.10.0", "3.10"], "3.10.0"),
    ],
)
def test_the_wording_has_nothing_that_only_one_member_stated(question, replies, expected):
    for order in (replies, replies[::-1]):
        assert wording.choose([read_answer(question, reply) for reply in order], 2) == expected


def test_a_person_is_told_the_cause_and_how_to_write_it():
    with pytest.raises(BadInputError, match=r"^1\.250 has two readings; write 1250 or 1\.25\.$"):
        bare_answer(FEE, "1.250 €")
    with pytest.raises(BadInputError, match=r"it states no one date\. Write one date such as 2031-04-03"):
        bare_answer(DUE, "next week")


@pytest.mark.parametrize(
    "written",
    ["2031-03-04", "20310304", "1930348800", "4 March 2031", "March 4, 2031 1:00 am +01:00", "2031/3/4"],
)
def test_a_time_in_a_file(written):
    assert seconds_of(written, "It") == 1930348800


@pytest.mark.parametrize(
    "written", ["2031", "47911", "1930348800000", "March 2031", "4 March", "soon", "True"]
)
def test_a_time_that_is_no_whole_day_is_refused(written):
    with pytest.raises(BadInputError, match="Write it as 2027-03-01"):
        seconds_of(written, "It")


@pytest.mark.parametrize("question", [FEE, BEDS, GERMAN, Question("何人いますか", AnswerType.NUMBER)])
@pytest.mark.parametrize(
    "digits", ["0", "7", "007", "1250", "8810", "2027", "9" * 40, "9" * 41, "４２", "٤٢"]
)
def test_digits_alone_read_as_they_do_on_a_line_of_prose(question, digits):
    assert read_answer(question, digits) == read_answer(question, f"{digits}\n")
