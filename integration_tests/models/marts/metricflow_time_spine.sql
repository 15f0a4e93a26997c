select cast(days.moment as date) as date_day
from range(date '2025-01-01', date '2025-04-01', interval 1 day) as days (moment)
