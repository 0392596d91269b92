package configtest

import "strings"

// Base is a valid config. Each comment is a slot that a test may fill.
const Base = `version: 1
#top
channels:
  it: {type: webhook, url: "https://hooks.example.vn/it-room"}
  smtp: {type: email, host: smtp.example.vn, from: kho@example.vn}
  #channels
shops:
  #shops
  hoa-my:
    #shop
    sources:
      #sources
      web:
        platform: haravan
        secrets: [web-secret]
        #source
    destinations:
      kho:
        type: http
        url: https://kho.example.vn/api
        #destination
    flows: [slip]
flows:
  #flows
  slip:
    on: {source: web, events: [orders/create]}
    key: .id
    #flow
    steps:
      - name: write
        to: kho
        #step
      #steps
`

// Edit applies pairs of old and new text to Base.
func Edit(pairs ...string) string {
	text := Base
	for i := 0; i < len(pairs); i += 2 {
		old, replacement := pairs[i], pairs[i+1]
		if strings.HasPrefix(old, "#") {
			old, replacement = old+"\n", replacement+"\n"
		}
		if !strings.Contains(text, old) {
			panic("Base has no " + old)
		}
		text = strings.Replace(text, old, replacement, 1)
	}
	return text
}

// LineOf gives the number of the line on which part begins.
func LineOf(text, part string) int {
	before, _, _ := strings.Cut(text, part)
	return strings.Count(before, "\n") + 1
}
