vars:
  absent: "{{.Path}} is not in the `vars` of {{.Shops}}, so it would be null"
  near_hint: "did you mean `{{.Name}}`?"
  absent_hint: "add it to the shop's `vars`, or give it a default: {{.Path}}"
  ambiguous: "`{{.Number}}` could be thousands or a fraction"
  ambiguous_hint: "write {{.Thousands}} or {{.Decimal}}"
key:
  per_delivery: "this key reads {{.Read}}, which differs with each delivery, so a resent record would be written again"
  per_delivery_hint: "use what names the order itself, such as `key: .id`; if each delivery is its own thing, add `per_delivery: true` to the flow"
  reconciled: "a flow whose key reads the delivery cannot be reconciled: a listed order has no delivery, so each would seem missed"
  reconciled_hint: "remove `reconcile`, or key the flow on the order, such as `key: .id`"
  payment: "on {{.Platform}} one order can have several payments, and with a key that lacks `{{.ID}}` the second would be taken for a copy of the first"
  payment_hint: "put `{{.ID}}` in the key; a step that is to be made once for an order takes `once`"
  stripe_event: "on stripe `.id` names the event, so two events about one payment would be written twice"
  stripe_event_hint: "write `key: .data.object.id`; if each event is its own thing, add `per_delivery: true` to the flow"
lookup_collision:
  same: "the shops {{.First}} and {{.Second}} would send the same lookup, so where both have one order number the second would take the first one's write for its own"
  hint: "send `ref: $step_key` in the step's body, and ask by that: `path: '/slips?ref=\\($step_key)'`; or put `$shop`, or a `$vars` that differs, in both the write and the lookup"
rule:
  min_max: "{{.Tag}} could measure a number's value or a text's length, and a phone number or a price in text is both"
  min_max_hint: "write {{.Value}} for the value, or {{.Length}} for the length of a text or a list"
  ambiguous: "the number in {{.Tag}} could be thousands or a fraction"
  ambiguous_hint: "write {{.Thousands}} or {{.Decimal}}"
