# Prometheus alert rules. docs/operations.md says what to do about each.
groups:
  - name: perkwallet
    rules:
      - alert: PerkwalletDown
        expr: up{job="perkwallet"} == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: PerkwalletDatabaseDown
        expr: perkwallet_database_up == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} cannot read its database."}

      - alert: PerkwalletInternalErrors
        # The second clause catches a route's first error, which starts its series at 1.
        expr: |
          increase(perkwallet_requests_total{code="INTERNAL"}[5m]) > 0
          or (perkwallet_requests_total{code="INTERNAL"} unless perkwallet_requests_total{code="INTERNAL"} offset 5m)
        labels: {severity: page}
        annotations: {summary: "{{ $labels.route }} has answered 500."}

      - alert: PerkwalletShedding
        expr: sum(rate(perkwallet_requests_total{code="UNAVAILABLE"}[5m])) / sum(rate(perkwallet_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations: {summary: "More than 1% of requests get 503."}

      - alert: PerkwalletSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(perkwallet_request_duration_seconds_bucket{route=~"/(api|internal)/.*"}[5m]))) > 0.25
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "The 99th percentile is above 250 ms."}

      - alert: PerkwalletQueueDeep
        expr: perkwallet_queue_depth > 1000
        for: 2m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.queue }} are piling up on {{ $labels.instance }}."}

      - alert: PerkwalletLogLinesDropped
        expr: increase(perkwallet_log_lines_dropped_total[5m]) > 0
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} is dropping log lines."}

      - alert: PerkwalletSinkBehind
        expr: max by (app_code, sink) (perkwallet_sink_lag_seconds) > 300
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "Sink {{ $labels.sink }} of {{ $labels.app_code }} is more than five minutes behind."}

      - alert: PerkwalletEventsParked
        expr: max by (app_code, sink) (perkwallet_sink_parked_events) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Sink {{ $labels.sink }} of {{ $labels.app_code }} has events that its receiver rejected."}

      - alert: PerkwalletUnpricedReplies
        # The second clause catches an app's first unpriced reply, which starts its series at 1.
        expr: |
          increase(perkwallet_unpriced_replies_total[15m]) > 0
          or (perkwallet_unpriced_replies_total unless perkwallet_unpriced_replies_total offset 15m)
        labels: {severity: page}
        annotations: {summary: "{{ $labels.app_code }} is storing model replies without a charge."}

      - alert: PerkwalletRebateLate
        expr: min by (app_code) (perkwallet_rebate_run_age_seconds) > 86400
        for: 15m
        labels: {severity: page}
        annotations: {summary: "Today's rebates for {{ $labels.app_code }} have not all been issued."}
