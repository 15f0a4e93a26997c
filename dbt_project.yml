name: dbt_fallout
version: "0.1.0"
config-version: 2

macro-paths: [macros]
# dbt would take the Python tests in tests/ for tests of the installing project. dbt v2 does not
# honour an empty list here, so this names a folder that does not exist.
test-paths: [no_dbt_tests]
