name: jaffle_shop
version: "1.0.0"
config-version: 2
profile: jaffle_shop

# tests/ holds the Python tests that drive this project.
test-paths: [data_tests]

flags:
  send_anonymous_usage_stats: false
  # dbt 1.8 does not know `arguments:` on generic tests.
  require_generic_test_arguments_property: false

on-run-start:
  - "{{ load_raw_tables() }}"

vars:
  include_test_orders: false
  sales_channels: [counter, web, app]
  session_gap_minutes: 30

models:
  jaffle_shop:
    staging:
      +materialized: view
    intermediate:
      +materialized: view
    marts:
      +materialized: table
