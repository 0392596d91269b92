package calendar

// MonthLayout writes a month, as 2027-03.
const MonthLayout = "2006-01"
