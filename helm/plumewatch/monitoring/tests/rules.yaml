# For `promtool test rules`. Each test is a timeline. Each look at it lists
# every alert that fires, so it also shows that no other does.
rule_files: [../rules.yaml]
tests:
  - name: a healthy site, one tower's outage and a dark night alert nobody
    interval: 1m
    input_series:
      - &ingest {series: 'plumewatch_running{component="ingest", instance="i", bundle="a"}', values: 1x120}
      - &tubes {series: 'plumewatch_running{component="tube-builder", instance="t", bundle="a"}', values: 1x120}
      - &alarms {series: 'plumewatch_running{component="alarm-manager", instance="a", bundle="a"}', values: 1x120}
      - &quadtree {series: 'plumewatch_running{component="quadtree", instance="q", bundle="a"}', values: 1x120}
      - &each_minute {series: plumewatch_canary_interval_seconds, values: 60x120}
      - {series: plumewatch_canary_passed_timestamp_seconds, values: 0+60x120}
      - {series: 'plumewatch_site_cameras{instance="i"}', values: 6x120}
      - {series: 'plumewatch_cameras{instance="i"}', values: 6x120}
      - {series: plumewatch_towers, values: 1x120}
      - {series: plumewatch_towers_lost, values: 1x120}
      - {series: 'plumewatch_coverage_views{state="unreachable"}', values: 32x120}
      - {series: 'plumewatch_coverage_views{state="blacked_out"}', values: 16x120}
      - {series: 'plumewatch_coverage_views{state="not_analysed"}', values: 0x120}
      - {series: 'plumewatch_frames_total{outcome="damaged"}', values: 0+5x120}
    promql_expr_test:
      - {eval_time: 2h, expr: &firing 'group by (alertname, severity) (ALERTS{alertstate="firing"})'}

  - name: the canary pages within six minutes of its last pass, and a restart does not
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - *each_minute
      - {series: 'plumewatch_canary_passed_timestamp_seconds{instance="old"}', values: 0+60x10 stale}
      - {series: 'plumewatch_canary_passed_timestamp_seconds{instance="new"}', values: _x11 0 0 0 840+60x6 1200x20}
    promql_expr_test:
      - {eval_time: 13m, expr: *firing}
      - {eval_time: 25m, expr: *firing}
      - eval_time: 26m
        expr: *firing
        exp_samples: [{labels: '{alertname="PlumewatchCanaryFailing", severity="critical"}', value: 1}]

  - name: a canary that is off does not page
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: plumewatch_canary_interval_seconds, values: 0x30}
      - {series: plumewatch_canary_passed_timestamp_seconds, values: 0x30}
    promql_expr_test:
      - {eval_time: 30m, expr: *firing}

  - name: a service that stays away pages, a restart does not, and the quad-tree is a ticket
    interval: 1m
    input_series:
      - {series: 'plumewatch_running{component="ingest"}', values: 1x2 stale _ 1x30}
      - {series: 'plumewatch_running{component="tube-builder"}', values: 1x19 stale}
      - {series: 'plumewatch_running{component="alarm-manager"}', values: 1x30}
      - {series: 'plumewatch_running{component="quadtree"}', values: 1x4 stale}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing}
      - eval_time: 22m
        expr: *firing
        exp_samples: [{labels: '{alertname="PlumewatchQuadtreeDown", severity="warning"}', value: 1}]
    alert_rule_test:
      - eval_time: 23m
        alertname: PlumewatchServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, component: tube-builder}
            exp_annotations:
              summary: No replica of tube-builder answers
              runbook_url: docs/runbook.md#plumewatchservicedown

  - name: one unready replica, or the quad-tree, is a ticket; all replicas are a page
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: 'plumewatch_running{component="tube-builder", instance="u", bundle="a"}', values: 1x30}
      - {series: 'plumewatch_ready{job="quadtree", instance="q", check="inference"}', values: 0x30}
      - {series: 'plumewatch_ready{job="tubes", instance="t", check="inference"}', values: 0x30}
      - {series: 'plumewatch_ready{job="tubes", instance="u", check="inference"}', values: 1x19 0x10}
    promql_expr_test:
      - eval_time: 22m
        expr: *firing
        exp_samples: [&unready {labels: '{alertname="PlumewatchReplicaUnready", severity="warning"}', value: 1}]
      - eval_time: 23m
        expr: *firing
        exp_samples: [*unready, {labels: '{alertname="PlumewatchServiceUnready", severity="critical"}', value: 1}]

  - name: a live topic that is behind pages, and an old backlog is a ticket
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: 'plumewatch_event_age_seconds{topic="keyframes"}', values: 0 90 90 0x16 90x20}
      - {series: 'plumewatch_event_age_seconds{topic="late-keyframes"}', values: 1500+60x40}
    promql_expr_test:
      - {eval_time: 2m, expr: *firing}
      - eval_time: 22m
        expr: *firing
        exp_samples: [&backlog {labels: '{alertname="PlumewatchBacklogOld", severity="warning"}', value: 1}]
      - eval_time: 23m
        expr: *firing
        exp_samples: [*backlog, {labels: '{alertname="PlumewatchPipelineBehind", severity="critical"}', value: 1}]

  - name: views that nobody reads or analyses page, and a rebalance does not
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: 'plumewatch_site_cameras{instance="i"}', values: 40x30}
      - {series: 'plumewatch_cameras{instance="i"}', values: 40 20 20 40x6 20x20}
      - {series: 'plumewatch_coverage_views{state="not_analysed"}', values: 0 0 20 0x6 20x20}
    promql_expr_test:
      - {eval_time: 2m, expr: *firing}
      - eval_time: 15m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="PlumewatchCamerasUnowned", severity="critical"}', value: 1}
          - {labels: '{alertname="PlumewatchViewsNotAnalysed", severity="critical"}', value: 1}

  - name: losing most of a large site pages
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: plumewatch_towers, values: 40x30}
      - {series: plumewatch_towers_lost, values: 20x9 21x20}
    promql_expr_test: &lost_at_15m
      - {eval_time: 14m, expr: *firing}
      - eval_time: 15m
        expr: *firing
        exp_samples: [{labels: '{alertname="PlumewatchMostTowersLost", severity="critical"}', value: 1}]

  - name: losing all of a small site pages
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: plumewatch_towers, values: 2x30}
      - {series: plumewatch_towers_lost, values: 1x9 2x20}
    promql_expr_test: *lost_at_15m

  - name: one shed frame is nothing and one dead letter a ticket; a stream of either pages
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: 'plumewatch_frames_total{outcome="shed"}', values: 0 1x18 2+1x20}
      - {series: 'plumewatch_events_total{topic="keyframes", outcome="dead"}', values: 0 1x18 2+1x20}
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples: [&dead {labels: '{alertname="PlumewatchDeadLetters", severity="warning"}', value: 1}]
      - eval_time: 25m
        expr: *firing
        exp_samples:
          - *dead
          - {labels: '{alertname="PlumewatchFramesShed", severity="critical"}', value: 1}
          - {labels: '{alertname="PlumewatchEventsKeepFailing", severity="critical"}', value: 1}

  - name: a notice that is overdue or refused pages, and one that is retried does not
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - *quadtree
      - {series: 'plumewatch_outbox_age_seconds{receiver="dispatch"}', values: 0+60x10}
      - {series: 'plumewatch_notices_total{receiver="dispatch", outcome="retried"}', values: 0+3x10}
      - {series: 'plumewatch_outbox_set_aside{receiver="chat"}', values: 0x5 1x5}
    promql_expr_test:
      - {eval_time: 5m, expr: *firing}
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="PlumewatchNoticesDelayed", severity="critical"}', value: 1}
          - {labels: '{alertname="PlumewatchNoticeRefused", severity="critical"}', value: 1}

  - name: ingest's bundle is its image's, so models from S3 are no stalled roll-out
    interval: 1m
    input_series:
      - {series: 'plumewatch_running{component="ingest", bundle="shipped"}', values: 1x70}
      - *tubes
      - *alarms
      - *quadtree
    promql_expr_test:
      - {eval_time: 70m, expr: *firing}

  - name: faults that cost no fire yet are tickets
    interval: 1m
    input_series:
      - *ingest
      - *tubes
      - *alarms
      - {series: 'plumewatch_running{component="quadtree", bundle="b"}', values: 1x70}
      - {series: 'plumewatch_event_seconds_sum{topic="keyframes"}', values: 0+54x70}
      - {series: 'plumewatch_media_expired_total{limit="size"}', values: 0+100x70}
      - {series: 'plumewatch_rpcs_total{job="ingest", code="INTERNAL"}', values: 0x65 1x5}
      - {series: 'plumewatch_canary_pings_total{outcome="failed"}', values: 0+1x70}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing}
      - eval_time: 70m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="PlumewatchBundlesDiffer", severity="warning"}', value: 1}
          - {labels: '{alertname="PlumewatchNearCapacity", severity="warning"}', value: 1}
          - {labels: '{alertname="PlumewatchMediaExpiringEarly", severity="warning"}', value: 1}
          - {labels: '{alertname="PlumewatchApiErrors", severity="warning"}', value: 1}
          - {labels: '{alertname="PlumewatchDeadManUnreachable", severity="warning"}', value: 1}
