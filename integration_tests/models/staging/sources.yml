version: 2

sources:
  - name: shop
    description: Tables copied from the till and the web shop.
    schema: raw
    tables:
      - name: customers
      - name: orders
        columns:
          - name: id
            data_tests: [unique]
      - name: order_items
      - name: payments
        description: One row for each attempt to pay. Amounts are in cents.
      - name: reviews
      - name: web_events
        description: Page views. The loader sometimes delivers one twice.
