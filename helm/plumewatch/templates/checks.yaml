{{- /* What values.schema.json cannot put in words. All mistakes are listed at once. */}}
{{- $v := .Values }}
{{- $siteIsText := kindIs "string" $v.site }}
{{- $mistakes := dict
  "image: build and push the image, then give its REGISTRY/NAME:TAG"
    (not $v.image)
  "access.existingSecret: name the Secret that holds the credentials.json of `plumewatch access`"
    (not $v.access.existingSecret)
  "site: give the site file as text, with --set-file site=site.yaml (Helm would read 045 as 37)"
    (or (not $siteIsText) (not (or $v.site $v.trial.enabled)))
  "site: move its `settings` to the chart's values, which reach all four services"
    (and $siteIsText (regexMatch "(?m)^\\x{FEFF}?settings *:" $v.site))
  "site: save the file as UTF-8"
    (and $siteIsText (contains "\x00" $v.site))
  "kafka.brokers: list your brokers as HOST:PORT"
    (not (or $v.kafka.brokers $v.trial.enabled))
  "kafka.username and kafka.passwordSecret: give both or neither"
    (ne (empty $v.kafka.username) (empty $v.kafka.passwordSecret))
  "postgres.existingSecret: name the Secret that holds the database's URL"
    (not (or $v.postgres.existingSecret $v.trial.enabled))
  "s3.url: give s3://BUCKET/PREFIX"
    (not (or $v.s3.url $v.trial.enabled))
  "trial.enabled: a trial has servers of its own; leave out kafka.brokers, postgres and s3"
    (and $v.trial.enabled (or $v.kafka.brokers $v.postgres.existingSecret $v.s3.url))
  "triton.tensorrt: TensorRT needs a GPU"
    (and (ne $v.triton.tensorrt "off") (not $v.triton.gpus))
  "triton.autoscaling.metrics: CPU use says little about a GPU; give a metric of Triton's own"
    (and $v.triton.gpus $v.triton.autoscaling.enabled (not $v.triton.autoscaling.metrics))
  "ingress.host: give the console's host name"
    (and $v.ingress.enabled (not $v.ingress.host))
  "networkPolicy.clients: list the Ingress controller, or it cannot reach the console"
    (and $v.ingress.enabled $v.networkPolicy.enabled (not $v.networkPolicy.clients))
}}
{{- range $part, $values := include "plumewatch.replicated" . | fromYaml }}
{{- $most := $values.autoscaling.enabled | ternary $values.autoscaling.maxReplicas $values.replicas | int }}
{{- $_ := set $mistakes (print $part ": autoscaling.maxReplicas is below replicas")
  (lt $most (int $values.replicas)) }}
{{- $_ := set $mistakes (print $part ": replicas beyond kafka.partitions would have no work")
  (and (ne $part "triton") (gt $most (int $v.kafka.partitions))) }}
{{- end }}

{{- $made := list }}
{{- range $mistake, $isMade := $mistakes }}
{{- if $isMade }}{{ $made = append $made $mistake }}{{ end }}
{{- end }}
{{- if $made }}
{{- fail (printf "\n- %s\nSee docs/deployment.md. For a trial, add values-quickstart.yaml." (join "\n- " $made)) }}
{{- end }}
