import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from synthyard_base.settings import load_settings
from synthyard_synthesis.documents.support.claims import ClaimChecker, verify_claim
from synthyard_synthesis.documents.support.sources import Source

THRESHOLD = 0.4
pytestmark = pytest.mark.usefixtures("model")

SAME_FACT = [
    ("Repairs to the Harlow Dam cost 14 million euros.", "Repairs cost €14m"),
    (
        "Sales rose 5% in 2019 and fell 3% in 2020.",
        "In 2020 sales fell 3%, after rising 5% in 2019.",
    ),
    ("The route is 42 km long.", "The route is 26 miles long."),
    ("The fine was $5 million.", "The fine was 5,000,000 dollars."),
    ("The fine was $5m.", "The fine came to five million dollars."),
    ("The low was −5 °C in January.", "In January the low was minus 5 degrees Celsius."),
    ("No patients died during the trial.", "None of the patients died during the trial."),
    ("No patients were harmed in the trial.", "Patients were not harmed in the trial."),
    ("The drug is not safe for children.", "The drug is unsafe for children."),
    ("The drug helps adults but does not help children.", "The drug helps adults."),
    ("Edison hired Tesla in 1884.", "Tesla was hired by Edison in 1884."),
    ("The United States joined in 1917.", "The U.S. joined in 1917."),
    ("The US joined in 1917.", "The United States joined in 1917."),
    ("Müller scored twice in Zürich.", "Muller scored two goals in Zurich."),
    ("In all, 4,980 people came to the hall.", "Nearly 5,000 people came to the hall."),
    ("It opened on 03/05/2020.", "It opened on March 5, 2020."),
    ("The war lasted from 1914 to 1918.", "The war lasted 1914–18."),
    ("It was built in 1854.", "It was built in the 19th century."),
    ("It was built in 1854.", "It was built in the 1850s."),
    ("Two hundred and forty-five ships sank.", "245 ships sank."),
    ("The budget is one and a half million dollars.", "The budget is $1.5 million."),
    ("The budget is half a million dollars.", "The budget is $500,000."),
    ("A third of voters agreed.", "33% of voters agreed."),
    ("Henry VIII had six wives.", "Henry VIII had 6 wives."),
    ("The mayor called the plan a bold and costly step.", 'The mayor called it "a bold ... step".'),
    (
        "The users' files and the admins' logs were lost.",
        "The admins' logs and the users' files were lost.",
    ),
    ("The firm hired hundreds of engineers.", "Hundreds of engineers were recruited."),
    ("The car does 60 km per hour.", "The car does 60 km/h."),
    ("Users may cancel at any time.", "Users are free to cancel at any time."),
    ("The fee is 30 euros a week.", "The weekly fee is 30 euros."),
    ("The dose is 15 mg/kg.", "The dose is 15 mg per kilogram."),
    (
        "If the test fails, the valve is replaced.",
        "A failed test means that the valve is replaced.",
    ),
    ("The coating may cause cracks.", "Cracks could be caused by the coating."),
    ("He starred in The Hunger Games – Mockingjay.", 'He starred in "Mockingjay: Hunger Games".'),
    ("Model: LFP; Cycles: 3000; Cost: 80", "LFP | 3,000 | 80"),
    ("LFP cells last 3,000 cycles and cost $80 per kWh.", "LFP | 3000 | $80/kWh"),
    ("Heat speeds up ageing.", "Key finding: Heat speeds up ageing."),
    ("Heat speeds up the ageing of cells.", "Thermal Effects: heat speeds up the ageing of cells."),
    ("Heat speeds up the ageing of cells.", "Second, heat speeds up the ageing of cells."),
    ("Heat and fast charging age cells.", "Two factors age cells: heat and fast charging."),
    ("The Harlow Dam closed in 2019.", "Unfortunately, the Harlow Dam closed in 2019."),
]

ANOTHER_FACT = [
    ("Sales rose 5% in 2019 and fell 3% in 2020.", "Sales rose 3% in 2019 and fell 5% in 2020."),
    ("Sales rose 5% in 2019.", "Sales fell 5% in 2019."),
    ("Sales rose 5% in 2019.", "In 2019, sales declined by five percent."),
    ("The route is 42 km long.", "The route is 42 miles long."),
    ("The fine was $5 million.", "The fine was €5 million."),
    ("The fine was $5 million.", "The fine was $5 billion."),
    ("The fine was $5 million.", "The fine was $5."),
    ("The dose is 5 mg a day.", "The dose is 5 g a day."),
    ("Rates rose 2 percentage points.", "Rates rose 2%."),
    ("Rates rose by 2 in the survey.", "Rates rose by 2% in the survey."),
    ("The low was -5 °C in January.", "The low was 5 °C in January."),
    ("There is no evidence that coffee causes cancer.", "Coffee causes cancer."),
    ("It is false that coffee causes cancer.", "Coffee causes cancer."),
    ("No patients died during the trial.", "Patients died during the trial."),
    ("The drug is not safe for children.", "The drug is safe for children."),
    ("The drug is safe for children.", "The drug is unsafe for children."),
    ("The drug is safe for children.", "The drug isn't safe for children."),
    ("The drug is effective for children.", "The drug is ineffective for children."),
    ("The drug cured the children.", "The drug did not cure the children."),
    ("The drug cured the children.", "The drug failed to cure the children."),
    ("The drug cured the children.", "It is not true that the drug cured the children."),
    (
        "The drug cured the children but not the adults.",
        "It is not the case that the drug cured the children but not the adults.",
    ),
    (
        "The drug helps adults but does not help children.",
        "The drug does not help adults but does not help children.",
    ),
    ("The drug helps adults but does not help children.", "The drug helps children."),
    ("Edison founded the company in 1889.", "Tesla founded the company in 1889."),
    ("Edison founded the company in 1889.", "The company was founded in 1889 by Tesla."),
    ("Edison hired Tesla in 1884.", "Tesla hired Edison in 1884."),
    ("Paris is the capital of France.", "Athens is the capital of France."),
    ("Vienna is the capital of Austria.", "Vienna is the capital of Australia."),
    ("More than 50 people came to the hall.", "Fewer than 50 people came to the hall."),
    ("About 50 people came to the hall.", "About 52 people came to the hall."),
    ("In all, 4,980 people came to the hall.", "5,000 people came to the hall."),
    ("It opened on 5 March 2020.", "It opened on 6 March 2020."),
    ("It opened on Monday.", "It opened on Tuesday."),
    ("Henry VIII had six wives.", "Henry VII had six wives."),
    ("Version 1.2.3 fixed the bug.", "Version 1.2.4 fixed the bug."),
    ("GPT-4 scored best.", "GPT-3 scored best."),
    ("Vitamin B12 prevents anaemia.", "Vitamin B6 prevents anaemia."),
    ("Vitamin C prevents scurvy.", "Vitamin D prevents scurvy."),
    ("The Harlow Dam was closed in 2019 because of cracks.", "The Harlow Dam is made of cheese."),
    ('The mayor called the plan "a bold step".', 'The mayor called the plan "a foolish step".'),
    (
        "The mayor called the plan a bold step for the city.",
        "The mayor called the plan 'a bold city step'.",
    ),
    (
        "Cells age faster in heat.",
        "Cells age faster in heat, and manufacturers deliberately conceal this defect.",
    ),
    ("该公司成立于1998年。", "该公司成立于1999年。"),
    ("该公司在北京设立了总部。", "该公司在上海设立了总部。"),
    ("该药对儿童有效。", "该药对儿童无效。"),
    ("李白是唐朝著名的诗人。", "杜甫是唐朝著名的诗人。"),
    ("افتتح المتحف في القاهرة عام 1902.", "افتتح المتحف في بغداد عام 1902."),
    ("افتتح المتحف في القاهرة عام 1902.", "لم يفتتح المتحف في القاهرة عام 1902."),
    ("Музей открылся в Москве в 1902 году.", "Музей открылся в Казани в 1902 году."),
    ("LFP cells last 3,000 cycles and cost $80 per kWh.", "NMC | 3000 | $80/kWh"),
    ("The rule permits fishing in winter.", "The rule bans fishing in winter."),
    ("The dam was closed because of cracks.", "The dam was closed because of floods."),
    ("Stress causes insomnia in shift workers.", "Insomnia causes stress in shift workers."),
    ("The dose is 5 mg/kg.", "The dose is 5 mg."),
    ("The dose is 5 mg/kg.", "5 mg"),
    ("The plant gives 5 mW.", "The plant gives 5 MW."),
    ("The sensor draws 20 mA.", "The sensor draws 20 A."),
    ("The link carries 100 Mb.", "The link carries 100 MB."),
    ("Her blood type is A-.", "Her blood type is A+."),
    ("It is written in C++.", "It is written in C#."),
    ("The fee is 500 euros a year.", "The fee is 500 euros a month."),
    ("Output rose by 12 tonnes.", "Output rose to 12 tonnes."),
    ("If the test fails, the valve is replaced.", "The test fails."),
    ("If the test fails, the valve is replaced.", "The valve is replaced."),
    ("The coating may cause cracks.", "The coating causes cracks."),
    ("Critics claim that the scheme wasted money.", "The scheme wasted money."),
    ("The fine is up to $5,000.", "The fine is $5,000."),
    ("The bill would ban plastic bags.", "The bill bans plastic bags."),
    ("The mayor was accused of taking bribes.", "The mayor took bribes."),
    ("Is the dam safe? Nobody knows.", "The dam is safe."),
    ("When the pressure exceeds the limit, the valve opens.", "The pressure exceeds the limit."),
    ("Speed was 50 knots.", "Speed was 50 mph."),
    ("The school opened a library and a gym.", "The school opened a library, a gym and a pool."),
    ("Some pumps were replaced.", "All pumps were replaced."),
]


def verdict(claim, *passages):
    return ClaimChecker(load_settings()).check(claim, [Source(text) for text in passages])


@pytest.mark.parametrize(("passage", "claim"), SAME_FACT)
def test_a_fact_holds_however_it_is_spelled(passage, claim):
    found = verdict(claim, passage)
    assert found.support in ("quoted", "supported"), found.problems
    assert found.score >= THRESHOLD


@pytest.mark.parametrize(("passage", "claim"), ANOTHER_FACT)
def test_a_changed_fact_is_unsupported_and_the_verdict_says_why(passage, claim):
    found = verdict(claim, passage)
    assert found.support == "unsupported"
    assert found.problems and found.score < THRESHOLD


def test_a_claim_may_draw_on_several_passages():
    passages = "The dam closed in 2019.", "Its repairs cost 14 million euros."
    claim = "The dam closed in 2019, and repairs cost €14m."
    assert verdict(claim, *passages).support == "supported"
    assert verdict(claim, passages[0]).problems == ("€14m is not in the source",)


@pytest.mark.parametrize(
    ("claim", "text", "is_marked"),
    [
        ("Plan 9 shuts the old harbour.", "They adopted Plan 4, which shut the old harbour.", True),
        ("Plan 4 closed the old harbour.", "The council's Plan 4 closed the old harbour.", False),
        (
            "Plan 9 notes that the harbour was closed.",
            "Under Plan 4 the harbour was closed.",
            False,
        ),
        ("Plan 9 closes the harbour.", "Unlike Plan 4, this plan closes the harbour.", False),
        ("Plan 9 closes the harbour.", "The harbour is closed.", False),
    ],
)
def test_a_title_does_not_get_the_credit_for_another_numbered_document(claim, text, is_marked):
    found = ClaimChecker(load_settings()).check(claim, [Source(text, ("Plan 9: Harbours",))])
    assert ("the source seems to say this of Plan 4, not Plan 9" in found.problems) == is_marked
    assert found.support == "unsupported" or not is_marked


def test_what_an_earlier_draft_said_is_not_what_the_document_says():
    text = "A previous version of the plan closed the harbour."
    problem = "the source says this only of the previous version"
    assert problem in verdict("The plan closed the harbour.", text).problems
    assert problem not in verdict("At first the plan closed the harbour.", text).problems


def test_a_title_says_who_a_passage_is_about():
    claim, text = "In 1911 Marie Curie won the prize.", "She won the prize in 1911."
    assert (
        ClaimChecker(load_settings()).check(claim, [Source(text, ("Marie Curie",))]).support
        == "supported"
    )
    assert verdict(claim, text).support == "unsupported"


@pytest.mark.parametrize(
    ("claim", "is_quoted"),
    [
        ("The dam's gate leaked. It was shut.", True),
        ("It was shut", True),
        ("“It was shut.”", True),
        ("If rain falls, it opens…", True),
        ("It was shut?", False),
        ("IT was shut.", False),
        ("it opens at 5 pm.", False),
        ("If rain falls, it opens.", False),
    ],
)
def test_quoted_means_whole_sentences_as_they_were_written(no_model, claim, is_quoted):
    passage = "The dam’s gate\nleaked. It was shut. If rain falls, it opens at 5 pm."
    assert (verdict(claim, passage).support == "quoted") == is_quoted


@pytest.mark.parametrize(
    ("passage", "claim"),
    [
        ("利润增长了百分之二十。", "利润增长了20%。"),
        ("Музей открылся в Москве в 1902 году.", "В 1902 году в Москве был открыт музей."),
        ("Der Umsatz ist im Frühjahr gestiegen.", "Im Frühjahr ist der Umsatz gefallen."),
        ("Die Brücke in München wurde 1995 eröffnet.", "The bridge in Munich opened in 1995."),
    ],
)
def test_a_language_that_the_model_does_not_know_is_unchecked(passage, claim):
    found = verdict(claim, passage)
    assert (found.support, found.problems) == (
        "unchecked",
        ("the entailment model knows only English",),
    )


def test_a_pronoun_is_checked_as_what_it_points_to():
    source = Source("It failed in May.", context="The K2 pump replaced the old boiler.")
    checker = ClaimChecker(load_settings())
    assert checker.check("The K2 pump failed in May.", [source]).support == "supported"
    assert checker.check("The K3 pump failed in May.", [source]).support == "unsupported"


PARTS = st.sampled_from(
    [
        *[
            "0",
            "1",
            "12",
            "1,000",
            "1.5",
            "3/4/2020",
            "9999-99-99",
            "-",
            "$",
            "%",
            "km",
            "half",
            "a",
            "million",
            "hundred",
            "and",
            "May",
            "not",
        ],
        *(
            "th",
            "century",
            "minus",
            "百分之",
            "年",
            "月",
            "万",
            "²",
            "½",
            "٣",
            "Rome",
            "US",
            "rose",
        ),
        *('"', "“", "'", ".", ",", ":", "\n\n", "", "\u200b", "9" * 5000),
    ]
)
TEXTS = st.lists(st.tuples(PARTS, st.sampled_from(["", " "])).map("".join), max_size=8).map("".join)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(TEXTS | st.text(), TEXTS | st.text())
def test_any_text_gets_a_verdict_that_agrees_with_its_score(no_model, claim, passage):
    found = verdict(claim, passage)
    assert 0 <= found.score <= 1
    assert found.support in ("quoted", "unchecked") or found.score < THRESHOLD
    assert verdict(claim, claim).support == ("quoted" if claim.strip() else "uncited")


def test_an_irregular_adjective_of_a_place_is_no_new_name():
    verdict = verify_claim(
        "The Scottish banks closed.", ["The banks in Scotland closed."], load_settings()
    )
    assert verdict.support == "supported"
