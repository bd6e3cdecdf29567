{{/*
A bundled server's Service and NetworkPolicy. Takes `root`, `name` and `ports`: a list of dicts, each with a
`name`, a `port` and the components that it `admits`. The server itself may open no connection.
*/}}
{{- define "sagamesh.serverNetwork" -}}
{{- $id := list .root .name -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "sagamesh.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "sagamesh.selector" $id | nindent 4 }}
  ports:
    {{- range .ports }}
    - { name: {{ .name }}, port: {{ .port }} }
    {{- end }}
{{- if .root.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "sagamesh.metadata" $id | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "sagamesh.selector" $id | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range .ports }}
    {{- if .admits }}
    - ports: [{ port: {{ .port }} }]
      from:
        {{- range .admits }}
        {{- include "sagamesh.peer" (list $.root .) | nindent 8 }}
        {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}

{{/* The names of the services that use the stores, as JSON. */}}
{{- define "sagamesh.contexts" -}}
{{- $names := list -}}
{{- range include "sagamesh.services" . | fromJson }}{{ if .context }}{{ $names = append $names .name }}{{ end }}{{ end -}}
{{- toJson $names -}}
{{- end }}

{{/* The Service and NetworkPolicy of a store, which has one port and admits the contexts. Takes (list $ NAME PORT). */}}
{{- define "sagamesh.storeNetwork" -}}
{{- $port := dict "name" (index . 1) "port" (last .) "admits" (include "sagamesh.contexts" (first .) | fromJsonArray) -}}
{{- include "sagamesh.serverNetwork" (dict "root" (first .) "name" (index . 1) "ports" (list $port)) -}}
{{- end }}

{{/* A server's workload as far as its containers. Takes `root`, `name`, `kind` and `user`. */}}
{{- define "sagamesh.serverWorkload" -}}
{{- $id := list .root .name -}}
apiVersion: apps/v1
kind: {{ .kind }}
metadata:
  {{- include "sagamesh.metadata" $id | nindent 2 }}
spec:
  {{- if eq .kind "StatefulSet" }}
  serviceName: {{ include "sagamesh.name" $id }}
  {{- /* The default policy would not replace a pod that never became ready, even after its values are mended. */}}
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    {{- include "sagamesh.claim" (get .root.Values .name).storage | nindent 4 }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "sagamesh.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "sagamesh.selector" $id | nindent 8 }}
    spec:
      {{- include "sagamesh.pod" (dict "root" .root "user" .user "values" (get .root.Values .name)) | nindent 6 }}
{{- end }}
