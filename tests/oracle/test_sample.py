"""A seeded sample of the execution oracle. `python -m benchmarks.oracle` runs many more."""

from collections import Counter

from benchmarks.oracle import campaign, report

SAMPLE = campaign.plan(seed=0, on_shop=25, on_generated=75)


def test_predictions_agree_with_the_data():
    outcomes = [campaign.run(batch) for batch in SAMPLE]
    reproductions = [text for outcome in outcomes for text in outcome.reproductions]
    assert not reproductions, "\n\n".join(reproductions)

    totals = sum((outcome.totals for outcome in outcomes), Counter())
    assert report.precision(totals) >= report.LEAST_PRECISION, report.table({"all": totals})
    for kind in ("that change data", "that fail to build", "cosmetic"):
        assert totals[kind] >= 10, f"the sample has too few commits {kind}"
