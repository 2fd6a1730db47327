# For promtool test rules. Each case lists every alert that fires.
rule_files: [../files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy pair of replicas, one with a short outage
    interval: 1m
    input_series:
      - {series: 'termrisk_reachable{job="termrisk", instance="a"}', values: 1x90}
      - {series: 'termrisk_reachable{job="termrisk", instance="b"}', values: 1x70 0x20}
      - {series: 'termrisk_scorer{job="termrisk", instance="a"}', values: 1x90}
      - {series: 'termrisk_scorer{job="termrisk", instance="b"}', values: 0x90}
      - {series: 'termrisk_gaps{job="termrisk"}', values: 0x90}
      - {series: 'termrisk_paused{job="termrisk"}', values: 0x77 1x13}
      - {series: 'termrisk_outbox_age_seconds{job="termrisk"}', values: 2x90}
      - {series: 'termrisk_failures_total{job="termrisk"}', values: 0x75 9x15}
      - {series: 'termrisk_lag_records{job="termrisk"}', values: 0x70 900000x20}
      - {series: 'termrisk_records_total{job="termrisk", topic="grades"}', values: 0+1000x90}
      - {series: 'termrisk_rejects_total{job="termrisk", cause="unreadable"}', values: 0+9x90}
      - {series: 'termrisk_held_runs{job="termrisk"}', values: 0x40 1x50}
      - {series: 'termrisk_term_overdue_seconds{job="termrisk"}', values: 0+60x90}
      - {series: 'termrisk_terms_ahead{job="termrisk"}', values: 1x90}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 80m, exp_samples: []}

  - name: everything wrong
    interval: 1m
    input_series:
      - {series: 'termrisk_reachable{job="termrisk"}', values: 0x90}
      - {series: 'termrisk_scorer{job="termrisk"}', values: 0x90}
      - {series: 'termrisk_gaps{job="termrisk"}', values: 1x90}
      - {series: 'termrisk_paused{job="termrisk"}', values: 1x90}
      - {series: 'termrisk_outbox_age_seconds{job="termrisk"}', values: 0+60x90}
      - {series: 'termrisk_failures_total{job="termrisk"}', values: 0+30x90}
      - {series: 'termrisk_lag_records{job="termrisk"}', values: 10001x90}
      - {series: 'termrisk_records_total{job="termrisk", topic="grades"}', values: 0+1000x90}
      - {series: 'termrisk_rejects_total{job="termrisk", cause="unreadable"}', values: 0+11x90}
      - {series: 'termrisk_held_runs{job="termrisk"}', values: 1x90}
      - {series: 'termrisk_term_overdue_seconds{job="termrisk"}', values: 86400+60x90}
      - {series: 'termrisk_terms_ahead{job="termrisk"}', values: 0x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="TermriskDown"}', value: 1}
          - {labels: '{alertname="TermriskNoScorer"}', value: 1}
          - {labels: '{alertname="TermriskGap"}', value: 1}
          - {labels: '{alertname="TermriskPaused"}', value: 1}
          - {labels: '{alertname="TermriskOutboxStuck"}', value: 1}
          - {labels: '{alertname="TermriskFailing"}', value: 1}
          - {labels: '{alertname="TermriskLagging"}', value: 1}
          - {labels: '{alertname="TermriskRejecting"}', value: 1}
          - {labels: '{alertname="TermriskRunHeld"}', value: 1}
          - {labels: '{alertname="TermriskTermNotOpened"}', value: 1}
          - {labels: '{alertname="TermriskCalendarEnding"}', value: 1}

  - name: every replica gone
    interval: 1m
    input_series:
      - {series: 'termrisk_reachable{job="termrisk"}', values: 1x10 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - {expr: *firing, eval_time: 17m, exp_samples: [{labels: '{alertname="TermriskDown"}', value: 1}]}
