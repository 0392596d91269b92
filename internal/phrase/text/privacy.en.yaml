privacy:
  published_secret: "`{{.Placeholder}}` is published with the examples, so it is no secret; put your own value in its place, in .env or the config"
  weak_token: "{{.Key}} is easy to guess; give it {{.Length}} or more random characters, as from `openssl rand -hex 16`, or remove it"
  other_source: "the event came from {{.Source}}, and {{.Flow}} listens to {{.Wanted}}"
