move:
  not_paused: "the shop was not paused in the installation that it was moved from"
  not_checked: "the shop was moved before this order had been checked"
