# `critical` pages: fires could be missed, and the platform is the cause. `warning` is a ticket.
# The chart narrows each selector's namespace to its own, and completes each runbook_url.
# It also labels each alert with that namespace, which aggregation drops and routes match on.
groups:
  - name: plumewatch-pages
    rules:
      - alert: PlumewatchCanaryFailing
        # The range remembers the passes of replicas that have since been replaced.
        expr: |
          time() - max(max_over_time(plumewatch_canary_passed_timestamp_seconds{namespace=~".*"}[4h]))
            > 3 * max(plumewatch_canary_interval_seconds{namespace=~".*"} > 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The canary's simulated fire is not being confirmed in time
          runbook_url: docs/runbook.md#plumewatchcanaryfailing

      - alert: PlumewatchServiceDown
        expr: |
          absent(plumewatch_running{namespace=~".*", component="ingest"})
            or absent(plumewatch_running{namespace=~".*", component="tube-builder"})
            or absent(plumewatch_running{namespace=~".*", component="alarm-manager"})
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.component }} answers
          runbook_url: docs/runbook.md#plumewatchservicedown

      - alert: PlumewatchServiceUnready
        expr: |
          max by (job, check) (
            plumewatch_ready{namespace=~".*"}
              and on (instance) plumewatch_running{namespace=~".*", component!="quadtree"}
          ) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Every replica of {{ $labels.job }} fails its {{ $labels.check }} check
          runbook_url: docs/runbook.md#plumewatchserviceunready

      - alert: PlumewatchPipelineBehind
        expr: |
          max by (topic) (
            plumewatch_event_age_seconds{namespace=~".*", topic=~"frames|keyframes|verdicts"}
          ) > 60
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Events on {{ $labels.topic }} wait for over a minute
          runbook_url: docs/runbook.md#plumewatchpipelinebehind

      - alert: PlumewatchViewsNotAnalysed
        expr: max(plumewatch_coverage_views{namespace=~".*", state="not_analysed"}) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Views that are not being analysed, through no fault of their cameras: {{ $value }}"
          runbook_url: docs/runbook.md#plumewatchviewsnotanalysed

      - alert: PlumewatchCamerasUnowned
        expr: |
          min(plumewatch_site_cameras{namespace=~".*"} and on (instance) plumewatch_running{namespace=~".*", component="ingest"})
            - sum(plumewatch_cameras{namespace=~".*"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Cameras that no ingest replica reads: {{ $value }}"
          runbook_url: docs/runbook.md#plumewatchcamerasunowned

      - alert: PlumewatchMostTowersLost
        # One tower's outage is for operators, even where it is the only one.
        expr: |
          max(plumewatch_towers_lost{namespace=~".*"}) > clamp_min(max(plumewatch_towers{namespace=~".*"}) / 2, 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Most towers are unreachable or silent at once: {{ $value }}"
          runbook_url: docs/runbook.md#plumewatchmosttowerslost

      - alert: PlumewatchFramesShed
        expr: |
          sum(increase(plumewatch_frames_total{namespace=~".*", outcome="shed"}[3m])) > 0
            or sum(increase(plumewatch_events_total{namespace=~".*", outcome="shed", topic="late-keyframes"}[3m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Frames keep being dropped for want of room
          runbook_url: docs/runbook.md#plumewatchframesshed

      - alert: PlumewatchEventsKeepFailing
        expr: |
          sum by (topic) (increase(
            plumewatch_events_total{namespace=~".*", outcome="dead", topic=~"frames|keyframes|late-keyframes|verdicts"}[3m]
          )) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Events on {{ $labels.topic }} keep becoming dead letters
          runbook_url: docs/runbook.md#plumewatcheventskeepfailing

      - alert: PlumewatchNoticesDelayed
        expr: max by (receiver) (plumewatch_outbox_age_seconds{namespace=~".*"}) > 300
        labels: {severity: critical}
        annotations:
          summary: A notice to {{ $labels.receiver }} has waited for over 5 minutes
          runbook_url: docs/runbook.md#plumewatchnoticesdelayed

      - alert: PlumewatchNoticeRefused
        expr: |
          max by (receiver) (
            plumewatch_outbox_set_aside{namespace=~".*"}
              - min_over_time(plumewatch_outbox_set_aside{namespace=~".*"}[30m])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.receiver }} refuses one notice, although it takes others"
          runbook_url: docs/runbook.md#plumewatchnoticerefused

  - name: plumewatch-tickets
    rules:
      - alert: PlumewatchQuadtreeDown
        expr: absent(plumewatch_running{namespace=~".*", component="quadtree"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No quad-tree replica answers, so alarms get no masks
          runbook_url: docs/runbook.md#plumewatchquadtreedown

      - alert: PlumewatchReplicaUnready
        expr: min by (job, instance) (plumewatch_ready{namespace=~".*"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} is not ready"
          runbook_url: docs/runbook.md#plumewatchreplicaunready

      - alert: PlumewatchDeadLetters
        expr: sum by (topic) (increase(plumewatch_events_total{namespace=~".*", outcome="dead"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: An event on {{ $labels.topic }} was set aside
          runbook_url: docs/runbook.md#plumewatchdeadletters

      - alert: PlumewatchNearCapacity
        expr: |
          max by (topic) (
            rate(plumewatch_event_seconds_sum{namespace=~".*", topic=~"frames|keyframes|verdicts"}[10m])
          ) > 0.8
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A consumer of {{ $labels.topic }} is busy over 80% of the time
          runbook_url: docs/runbook.md#plumewatchnearcapacity

      - alert: PlumewatchBacklogOld
        expr: |
          max by (topic) (
            plumewatch_event_age_seconds{namespace=~".*", topic!~"frames|keyframes|verdicts"}
          ) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Events on {{ $labels.topic }} wait for over 30 minutes
          runbook_url: docs/runbook.md#plumewatchbacklogold

      - alert: PlumewatchMediaExpiringEarly
        expr: sum(increase(plumewatch_media_expired_total{namespace=~".*", limit="size"}[30m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The media store is at its size limit, so keyframes expire early
          runbook_url: docs/runbook.md#plumewatchmediaexpiringearly

      - alert: PlumewatchBundlesDiffer
        # Ingest uses no model, so it is not given the choice of models that the others are.
        expr: count(count by (bundle) (plumewatch_running{namespace=~".*", component!="ingest"})) > 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Replicas have run different model bundles for an hour
          runbook_url: docs/runbook.md#plumewatchbundlesdiffer

      - alert: PlumewatchApiErrors
        expr: |
          sum by (job) (increase(plumewatch_rpcs_total{namespace=~".*", code="INTERNAL"}[15m])) > 0
            or sum by (job) (increase(plumewatch_http_requests_total{namespace=~".*", code="500"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} answered a caller with an internal error"
          runbook_url: docs/runbook.md#plumewatchapierrors

      - alert: PlumewatchDeadManUnreachable
        expr: sum(increase(plumewatch_canary_pings_total{namespace=~".*", outcome="failed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The canary passes, but cannot reach the dead-man URL
          runbook_url: docs/runbook.md#plumewatchdeadmanunreachable
