"""`make demo`: a commit is blocked, acknowledged and lands, with real dbt, git and pre-commit."""

import shlex
import sys
import tempfile
from pathlib import Path

from tests.support.shop import Shop, unbuilt_shop
from tests.support.snapshot import snapshot

PAYMENTS = "models/staging/stg_payments.sql"


class Stage:
    """Shows each command and its output, and stops if the exit code is not the story's."""

    def __init__(self, shop: Shop, pre_commit_home: Path):
        self.shop = shop
        self._environment = {"PRE_COMMIT_HOME": str(pre_commit_home)}

    def say(self, text):
        print(f"\n# {text}", flush=True)

    def type(self, command, expect=0, lines=None):
        print(f"$ {command}", flush=True)
        result = self.shop.run(*shlex.split(command), NO_COLOR="1", **self._environment)
        if result.code != expect:
            sys.exit(f"{result.text}\nThe demo expected exit code {expect}, not {result.code}.")
        # git shows a hook's output on stderr, before its own summary.
        for line in (result.err + result.out).rstrip().splitlines()[-lines if lines else 0 :]:
            print(line, flush=True)


def play(folder: Path):
    fallout = snapshot(folder / "dbt-fallout")
    shop = unbuilt_shop(folder / "jaffle_shop")
    stage = Stage(shop, folder / "pre-commit")

    stage.say("Build the jaffle shop. This is the only time that dbt runs.")
    stage.type("dbt --no-use-colors build", lines=1)

    stage.say("Add the hook. pre-commit installs it in an environment of its own.")
    stage.type(f"dbt-fallout init --repo {fallout.path.as_uri()} --rev v0.0")
    stage.type("pre-commit install --install-hooks", lines=1)
    shop.commit("Add the dbt-fallout hook")

    stage.say("A refactor lands: it renames a CTE, which changes no column.")
    shop.edit(PAYMENTS, "renamed", "cleaned")
    stage.type("git commit -am 'Rename a CTE'")

    stage.say("One more zero changes the revenue figures, so the commit is blocked.")
    shop.edit(PAYMENTS, "amount / 100", "amount / 1000")
    stage.type(f"git add {PAYMENTS}")
    stage.type("git commit -m 'Rescale payments'", expect=1)

    stage.say("It is intended. Say why, and the commit lands with the record in it.")
    stage.type("dbt-fallout ack --reason 'The till now records tenths of a cent'")
    stage.type("git commit -m 'Rescale payments'")
    stage.type("git show --format= -- .fallout")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="dbt-fallout-demo-") as temporary:
        play(Path(temporary))
