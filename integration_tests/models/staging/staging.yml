version: 2

models:
  - name: stg_customers
    description: One row for each customer.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]

  - name: stg_orders
    description: One row for each real order.
    columns:
      - name: order_id
        data_tests: [unique]
      - name: status
        description: Where the order is now.
        data_tests:
          - accepted_values:
              values: [placed, shipped, completed, returned, cancelled]

  - name: stg_payments
    description: Payments that did not fail.
    columns:
      - name: order_id
        data_tests:
          - relationships:
              to: source('shop', 'orders')
              field: id
      - name: amount
        description: In dollars.

  - name: stg_web_events
    description: Page views, without repeated deliveries.
    columns:
      - name: event_id
        data_tests: [unique]
