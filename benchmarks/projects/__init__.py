"""dbt projects made to order, with their artifacts, without running dbt."""
