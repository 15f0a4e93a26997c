"""The answers of the command line, from Python. Only the names in `__all__` are public.

from dbt_fallout.api import Fallout

result = Fallout("analytics").what_if("stg_orders.status=removed")
print(result.data["verdict"])
"""

from dbt_fallout.api.fallout import Fallout, Result
from dbt_fallout.domain.errors import FalloutError, NotFoundError

__all__ = ["Fallout", "FalloutError", "NotFoundError", "Result"]
