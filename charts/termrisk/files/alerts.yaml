# Prometheus rules for a scrape job named termrisk. The chart narrows them to its own release.
groups:
  - name: termrisk
    rules:
      - alert: TermriskDown
        expr: absent(termrisk_reachable{job="termrisk"}) or max by (job, namespace) (termrisk_reachable{job="termrisk"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica is up with Kafka and Redis in reach. See /readyz and the log.
      - alert: TermriskNoScorer
        expr: max by (job, namespace) (termrisk_scorer{job="termrisk"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica is scoring, so flags do not change. See the log.
      - alert: TermriskGap
        expr: max by (job, namespace) (termrisk_gaps{job="termrisk"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Kafka has lost records, and scoring has stopped. termrisk status names them.
      - alert: TermriskPaused
        expr: max by (job, namespace) (termrisk_paused{job="termrisk"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Flag changes are waiting, most likely behind the brake after a bad load. termrisk status says why.
      - alert: TermriskOutboxStuck
        expr: max by (job, namespace) (termrisk_outbox_age_seconds{job="termrisk"}) > 300
        labels: {severity: critical}
        annotations:
          summary: Flag changes are not reaching Kafka. Check the changes topic and the log.
      - alert: TermriskFailing
        expr: rate(termrisk_failures_total{job="termrisk"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A replica keeps failing. Its /readyz and its log say why.
      - alert: TermriskLagging
        expr: max by (job, namespace) (termrisk_lag_records{job="termrisk"}) > 10000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Input is waiting. Check Redis's memory, and look for a producer's open transaction.
      - alert: TermriskRejecting
        expr: >-
          sum by (job, namespace) (increase(termrisk_rejects_total{job="termrisk"}[1h]))
          > 0.01 * sum by (job, namespace) (increase(termrisk_records_total{job="termrisk"}[1h]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of records are rejected. The rejects topic gives each one's origin and cause.
      - alert: TermriskRunHeld
        expr: max by (job, namespace) (termrisk_held_runs{job="termrisk"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A term's run is held. termrisk status says why.
      - alert: TermriskTermNotOpened
        expr: max by (job, namespace) (termrisk_term_overdue_seconds{job="termrisk"}) > 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The current term has not been scored. See termrisk status, then termrisk open-term.
      - alert: TermriskCalendarEnding
        expr: max by (job, namespace) (termrisk_terms_ahead{job="termrisk"}) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No later term is declared, so next term's records would be rejected. Add it under terms.
