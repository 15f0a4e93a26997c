"""The verdict depends on what git holds, whatever state target/ is in."""

import pytest

from integration_tests.tests import states
from integration_tests.tests.edits import each_of
from integration_tests.tests.verdict_table import (
    LOGIC_IN_A_MACRO,
    NAMED_BY_A_WHERE,
    ONE_OF_EACH_ROW,
    SUMMED,
    TABLE,
    WHERE_TIGHTENED,
)

STATES = [
    states.older_than_the_edit,
    states.older_than_head,
    states.parse_only,
    states.partly_compiled,
    states.no_catalog,
]


@each_of(TABLE)
@pytest.mark.parametrize("state", STATES)
def test_stale_artifacts(state, case, tmp_path):
    shop = state().copy(tmp_path / "shop")
    case.stage(shop)
    case.verify(shop.fallout("check", "--format", "json").json)


@each_of([LOGIC_IN_A_MACRO, SUMMED, WHERE_TIGHTENED, NAMED_BY_A_WHERE])
def test_artifacts_compiled_from_the_staged_edit(case, tmp_path):
    shop = states.fresh(case).copy(tmp_path / "shop")
    case.stage(shop)
    case.verify(shop.fallout("check", "--format", "json").json)


@each_of(ONE_OF_EACH_ROW)
def test_artifacts_compiled_from_unstaged_work(case, tmp_path):
    shop = states.older_than_head().copy(tmp_path / "shop")
    case.stage(shop)
    states.add_unstaged_work(shop)
    case.verify(shop.fallout("check", "--format", "json").json)


def test_one_cache_serves_edit_after_edit(shop):
    for case in [*ONE_OF_EACH_ROW, *reversed(ONE_OF_EACH_ROW)]:
        case.stage(shop)
        case.verify(shop.fallout("check", "--format", "json").json)
        shop.git("reset", "--quiet", "--hard")
