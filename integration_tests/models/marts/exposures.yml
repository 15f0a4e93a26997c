version: 2

exposures:
  - name: weekly_revenue
    type: dashboard
    description: Read out at the Monday meeting.
    owner:
      name: Finance
      email: finance@example.com
    depends_on:
      - ref('orders')
      - ref('customers')

  - name: menu_board
    type: application
    description: The screen above the counter.
    owner:
      name: Store Operations
    depends_on:
      - ref('best_sellers')
