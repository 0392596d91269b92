global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files: [rules.yml]

scrape_configs:
  # Docker's DNS gives one address for each copy of a service, so scaling needs no change here.
  # Start each service with --admin :8081.
  - job_name: motlan
    authorization: {credentials_file: /run/motlan/metrics.token} # holds server.metrics_token
    dns_sd_configs:
      - names: [receiver, classifier, writer, watchdog, console]
        type: A
        port: 8081
