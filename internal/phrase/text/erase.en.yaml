erase:
  match_or_all: "give either a buyer's phone number or email address to match, or all"
  too_short: "that text could match anybody; give a whole phone number or email address, or from {{.Least}} to 254 letters and digits"
  busy: "another erasure is under way; ask again when it has ended"
  unclassified: "nothing was erased, since events are still waiting for the classifier; see `motlan status`, and ask again when it has caught up"
  unreached:
    scheduled: "the scheduled backup {{.Path}}"
    backups: "other backups, copies of data_dir, exports and logs made before now"
    destinations: "the platform, the destinations, and the chats and mailboxes that were sent messages"
    server: "the NATS server's files, which keep removed records until it compacts them"
    indexes: "index.db of any Motlan process that is stopped, until it starts again"
