move:
  not_paused: "the installation that the shop was moved from may have gone on after the backup"
  not_checked: "the shop was moved before this order had been checked"
  decided_early: "{{.By}} decided on this order here before the shop was moved in, without what the old installation knew of it. Look at it again, then dismiss or replay it"
  awaited: "this shop is being moved here, and until its restore its orders would be written twice; run `motlan restore --shop`, or, if it comes from no other installation, `motlan resume SHOP --not-moved`"
  unfinished: "this shop is being moved here, and its restore has not finished; wait for it, or run `motlan restore --shop` again"
  left: "this shop is being moved to another installation, and its orders would be written twice; use the new installation, or, if no backup of it has been or will be restored, `motlan resume SHOP --not-moved`"
