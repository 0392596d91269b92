refusal:
  not_an_approver: "only {{.Names}} may answer this approval; ask them, or use a token of theirs"
  moved: "the run has changed since you looked; look at it again"
  moved_and_decided: "the run has changed since you looked, and the last to decide on it was {{.By}}; look at it again"
  edited_since: "the order has been edited since its run stopped; look at it again, and then decide on it alone with revision {{.Revision}} (--revision {{.Revision}})"
  correction_takes_no_result: "an amendment or an undoing keeps no result; confirm without one"
  change_takes_no_result: "a changed run takes no result; confirm without one"
  bulk_one_by_one: "approvals and changed runs are decided one by one"
difference:
  what:
    edited: "The order was edited after it was written to “{{.To}}”. Change it there to match."
    cancelled: "The order was cancelled after it was written to “{{.To}}”. Cancel or delete it there."
    rejected: "The order was turned down after it was written to “{{.To}}”. Cancel or delete it there."
    gone: "The order no longer has something that was written to “{{.To}}”. Take it out there."
    returned: "The order again has something that was taken out of “{{.To}}”. Enter it there again."
    wanted: "The order now needs something that was not sent to “{{.To}}”. Enter it there, if it should be."
  run:
    cancelled: "The order was cancelled, and may have been written before that. Look for it in the other systems, and cancel it there."
    edited: "The order was edited after its buyer's data was erased. See that the other systems hold it as it is now."
    reopened: "The order was cancelled and then opened again. See that the other systems hold it as it is now."
  why:
    no_correction: "Motlan has not been set up to do this by itself."
    declined: "Motlan is set up to leave this to a person at this stage, such as after shipping."
    unknown: "Motlan is not sure what the other system holds now, so it does not touch it."
    repeat: "This version came before, so it may be an old message that was sent again. Check the order first."
    dismissed: "The order was dismissed, so Motlan sends nothing more for it."
    undone: "Motlan never redoes by itself what was cancelled."
    either_or: "Another step was made for the earlier version, and it may be that only one of the two should be."
    preset: "The change came in a kind of event that the flow does not list, so Motlan starts no new step for it."
