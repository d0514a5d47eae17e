type: tool
kind: python
slug: business-days
title: Business days
allowed_hosts: []
code: |
  from datetime import date, timedelta

  def run(start: date, days: int, holidays: list[date] = []) -> dict:
      """Finds the date that is a number of business days after another.

      Args:
          start: The day to count from.
          days: How many business days to add.
          holidays: Weekdays that do not count.
      """
      day = start
      while days > 0:
          day += timedelta(days=1)
          if day.weekday() < 5 and day not in holidays:
              days -= 1
      return {"date": day, "weekday": day.strftime("%A")}
