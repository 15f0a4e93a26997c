version: 2

models:
  - name: orders
    description: One row for each order, with what was bought and what was paid.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              to: ref('customers')
              field: customer_id
      - name: amount
        description: Dollars paid.
        data_tests: [not_negative]

  - name: customers
    description: One row for each customer, with their order history.
    columns:
      - name: customer_id
        data_tests: [unique]
      - name: full_name
        description: For display only.
        config:
          meta:
            fallout:
              severity: low_impact
      - name: lifetime_value
        description: Dollars paid for orders that were kept.

  - name: customer_profiles
    description: Customers as the marketing tools see them. Version 2 leaves out the email address.
    latest_version: 2
    versions:
      - v: 1
      - v: 2

  - name: finance_orders
    description: What the accounts team imports.
    config:
      access: public
      contract:
        enforced: true
    columns:
      - name: order_id
        data_type: bigint
        constraints:
          - type: not_null
      - name: order_date
        data_type: date
      - name: status
        data_type: varchar
      - name: amount
        data_type: double
      - name: currency
        data_type: varchar

  - name: store_directory
    description: The stores that have opened.
    columns:
      - name: store_name
        description: Printed on tax receipts.
        config:
          meta:
            fallout:
              severity: critical

  - name: metricflow_time_spine
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        granularity: day

unit_tests:
  - name: best_sellers_break_ties_by_product
    model: best_sellers
    given:
      - input: ref('product_sales')
        rows:
          - {product_id: 4, product_name: d, units: 1, revenue: 5}
          - {product_id: 3, product_name: c, units: 2, revenue: 5}
          - {product_id: 2, product_name: b, units: 3, revenue: 8}
          - {product_id: 1, product_name: a, units: 4, revenue: 9}
    expect:
      rows:
        - {product_name: a, units: 4}
        - {product_name: b, units: 3}
        - {product_name: c, units: 2}
