{{- range $name, $service := include "sagamesh.services" . | fromJson }}
{{- $id := list $ $name }}
{{- $settings := include "sagamesh.settings" (list $ $service) | fromYaml }}
{{- $config := dict "wow" (mergeOverwrite $settings $service.config) | toYaml }}
{{- $trusts := include "sagamesh.trusts" (list $ $service) | fromJson }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "sagamesh.metadata" $id | nindent 2 }}
data:
  wow.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "sagamesh.metadata" $id | nindent 2 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "sagamesh.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "sagamesh.selector" $id | fromYaml) $service.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (sha256sum $config)) $service.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "sagamesh.pod" (dict "root" $ "user" 1000 "values" $service) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $service.shutdown.delaySeconds $service.shutdown.graceSeconds 10 }}
      topologySpreadConstraints:
        {{- range $service.topologySpread.keys }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: {{ $service.topologySpread.whenUnsatisfiable }}
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "sagamesh.selector" $id | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ quote $name }}
          {{- include "sagamesh.image" $service.image | nindent 10 }}
          {{- /* From the limit alone, Node would pick a small young generation, and collect it all the time. */}}
          {{- $young := 32 }}
          {{- if dig "resources" "limits" "memory" "" $service | toString | regexMatch "^[0-9]+[MG]i$" }}
          {{- $young = div (include "sagamesh.limitMiB" $service) 24 | min 32 | max 1 }}
          {{- end }}
          command: {{ $service.command | default (list "node" (printf "--max-semi-space-size=%d" $young) (printf "dist/services/%s/main.js" $name)) | toJson }}
          ports:
            - { name: public, containerPort: {{ $service.port }} }
            {{- if $service.context }}
            - { name: internal, containerPort: 50052 }
            {{- end }}
            - { name: health, containerPort: 8081 }
          env:
            - { name: WOW_CONFIG, value: /etc/sagamesh/config/wow.yaml }
            {{- include "sagamesh.serviceSecrets" (list $ $service) | trim | nindent 12 }}
            {{- with get (include "sagamesh.trustFiles" (list "issuer" $trusts.issuer) | fromJson) "ca-file" }}
            - { name: NODE_EXTRA_CA_CERTS, value: {{ . }} }
            {{- end }}
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: OTEL_RESOURCE_ATTRIBUTES
              value: k8s.namespace.name={{ $.Release.Namespace }},k8s.pod.name=$(POD_NAME)
            {{- include "sagamesh.tracingEnv" (list $ $.Values.tracing.sampleRatio) | nindent 12 }}
            {{- with $service.env }}
            {{- tpl (toYaml .) $ | nindent 12 }}
            {{- end }}
          {{- with $service.envFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          {{- $alive := "httpGet: { port: health, path: /livez }" }}
          {{- $ready := "httpGet: { port: health, path: /readyz }" }}
          {{- include "sagamesh.probes" (dict "alive" $alive "ready" $ready "startSeconds" 120) | nindent 10 }}
          {{- include "sagamesh.container" $service | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /etc/sagamesh/config, readOnly: true }
            - { name: tls, mountPath: /etc/sagamesh/tls, readOnly: true }
      volumes:
        - name: config
          configMap: { name: {{ include "sagamesh.name" $id }} }
        {{- include "sagamesh.certificates" $trusts | nindent 8 }}
{{- end }}
