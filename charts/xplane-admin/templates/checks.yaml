{{- /* Refuses the values that the schema cannot, or could only with an obscure message. */ -}}
{{- $v := .Values -}}
{{- $builtIn := keys (.Files.Get "generated/rbac.yaml" | fromYaml).crds | sortAlpha -}}
{{- $checks := list
  (list (not $v.image.repository) "image.repository is required: build the Dockerfile, and push the image to your registry")
  (list (not (or $v.image.tag $v.image.digest)) "image.tag or image.digest is required")
  (list (not $v.database.existingSecret) "database.existingSecret is required: name a Secret that holds PostgreSQL's URL")
  (list (not $v.redis.existingSecret) "redis.existingSecret is required: name a Secret that holds Redis's URL")
  (list (and $v.actions (not (or $v.groups $v.controllers $v.plugins $v.clusters.secrets))) "actions needs something to act on: set groups, controllers or clusters.secrets")
  (list (hasKey $v.settings "XPLANE_CONTROLLER_CONTEXT") "settings.XPLANE_CONTROLLER_CONTEXT cannot be set: controllers run on the cluster that the chart is installed in")
  (list (and $v.crossplane.logs (not $v.crossplane.namespace)) "crossplane.logs needs crossplane.namespace")
  (list (not (or $v.clusters.local $v.clusters.secrets)) "there is no cluster to show: set clusters.local or clusters.secrets")
  (list (and $v.access.existingConfigMap (include "xplane-admin.declaresAccess" .)) "set access.existingConfigMap or access.groups and access.grants, not both")
  (list (ne (empty $v.signOn.issuer) (empty $v.signOn.clientId)) "set both signOn.issuer and signOn.clientId, or neither")
  (list (and $v.ingress.enabled (not $v.ingress.host)) "ingress.enabled needs ingress.host")
  (list (and $v.serviceMonitor.enabled (not $v.serviceMonitor.token.existingSecret)) "serviceMonitor.enabled needs serviceMonitor.token.existingSecret, because /metrics requires an API token")
  (list (and $v.networkPolicy.enabled $v.ingress.enabled (not $v.networkPolicy.webFrom)) "the network policy would block the Ingress: set networkPolicy.webFrom")
  (list (and $v.networkPolicy.enabled $v.serviceMonitor.enabled (not $v.networkPolicy.metricsFrom)) "the network policy would block Prometheus: set networkPolicy.metricsFrom")
-}}
{{- range $v.controllers -}}
  {{- $checks = append $checks (list (not (has . $builtIn)) (printf "controllers: %q is not one of %s (list your own under plugins)" . (join ", " $builtIn))) -}}
{{- end -}}

{{- /* The Job that applies the access file runs last, when the pods have been replaced. */ -}}
{{- $groups := list }}{{ range $v.access.groups }}{{ $groups = append $groups .name }}{{ end -}}
{{- range $v.access.grants -}}
  {{- $checks = append $checks (list (and .group (not (has .group $groups))) (printf "access.grants: the group %q is not under access.groups" .group)) -}}
{{- end -}}

{{- /* The credentials, and the settings that the RBAC or the volumes must agree with. */ -}}
{{- $credentials := dict "DATABASE_URL" "database" "REDIS_URL" "redis" "XPLANE_SECRET_KEY" "secretKey" "XPLANE_OIDC_CLIENT_SECRET" "signOn.clientSecret" -}}
{{- $managed := dict "XPLANE_ALLOW_ACTIONS" "actions" "XPLANE_CONTROLLERS" "controllers" "XPLANE_NAMESPACES" "namespaces" "WATCH_NAMESPACE" "namespaces" "XPLANE_CLUSTERS_DIR" "clusters.secrets" "XPLANE_CONTEXTS" "clusters.local" "XPLANE_LEASE_NAME" "fullnameOverride" "XPLANE_LEASE_NAMESPACE" "the release's namespace" "XPLANE_NOTIFICATIONS" "notifications.existingSecret" -}}
{{- range $variable, $value := $managed -}}
  {{- $checks = append $checks (list (hasKey $v.settings $variable) (printf "settings.%s is set by the chart: use %s" $variable $value)) -}}
{{- end -}}
{{- $plain := keys $v.settings -}}
{{- range list $v.pods $v.web $v.mirror $v.dispatch $v.worker $v.jobs -}}
  {{- range .env }}{{ if .value }}{{ $plain = append $plain .name }}{{ end }}{{ end -}}
{{- end -}}
{{- range $variable, $value := $credentials -}}
  {{- $checks = append $checks (list (has $variable $plain) (printf "%s is a credential: put it in a Secret, and set %s.existingSecret" $variable $value)) -}}
{{- end -}}

{{- $errors := list -}}
{{- range $checks }}{{ if first . }}{{ $errors = append $errors (last .) }}{{ end }}{{ end -}}
{{- with uniq $errors }}{{ fail (printf "\n- %s" (join "\n- " .)) }}{{ end -}}
