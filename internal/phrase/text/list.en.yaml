list:
  bad_url: "`api.url` is not a URL"
  bad_link: "the link to the next page is not a URL"
  no_orders: "the reply holds no list of orders; check the source's `api`"
  ended_early: "the list ended before the total that the platform gave"
  undated_order: "an order has no readable {{.Field}}"
