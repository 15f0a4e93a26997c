from contextlib import closing

from dbt_fallout.domain.options import Options
from dbt_fallout.server.live import Live


def test_a_base_overlays_the_working_tree(shop):
    shop.edit("models/staging/stg_payments.sql", "amount / 100", "amount / 1000")
    with closing(Live(Options(project_dir=str(shop.path)), "HEAD", print)) as live:
        live.start(watch=False)
    [change] = live.snapshot.overlay["changes"]
    assert (change["model"], change["after"]) == ("stg_payments", "amount / 1000")
    assert change["node"] in live.snapshot.graph.nodes
