move:
  not_paused: "the shop was not paused in the installation that it was moved from"
  not_checked: "the shop was moved before this order had been checked"
  decided_early: "{{.By}} decided on this order here before the shop was moved in, without what the old installation knew of it. Look at it again, then dismiss or replay it"
  unfinished: "this shop is being moved here, and its restore has not finished; wait for it, or run `motlan restore --shop` again"
  left: "this shop was backed up to be moved, and its orders would be written twice; use the new installation, or, if the backup will not be restored, `motlan resume SHOP --not-moved`"
