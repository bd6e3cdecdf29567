# Only `image` has to be set. docs/kubernetes.md explains the rest; examples/ holds complete files.

# The image built from deploy/Dockerfile. A digest takes the place of the tag.
image:
  repository: ""
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The start of every object's name. By default, the release's name.
fullnameOverride: ""

# A Secret to use in place of the generated one. Argo CD needs it. NOTES lists its keys.
existingSecret: ""

# One Deployment for each entry, which may override any key of serviceDefaults. `null` removes one.
# An entry's name is its context's, with a dash for each underscore.
services:
  basket:
    calls: [ordering]
  ordering:
    topics: [receipts, order.events]
  inventory:
    topics: [commands, stock.events]
    config:
      kafka:
        command-intake: true
  # The storefront and the operator console. It signs its guests' tokens, so it is left out with auth.issuer,
  # as it is without the three above. Its settings go under config.services.web.
  web:
    protocol: http

serviceDefaults:
  # grpc: a context, with a database, Kafka, Redis and both gRPC ports.
  # http: a front end on port 8080, which may reach the contexts' public ports and no store.
  protocol: grpc
  # Keys of `image` that differ for this service.
  image: {}
  # By default, node dist/services/<name>/main.js, with a young generation sized to the memory limit.
  command: []
  # The contexts whose internal port it calls. Addresses, credentials and NetworkPolicies follow from this.
  calls: []
  # The topics that it owns, each named <prefix>.<name>.<topic>. NOTES lists them when you create them yourself.
  topics: []
  # Settings under `wow`, laid over the chart's own.
  config: {}
  # Container variables. Their text is rendered as a template.
  env: []
  envFrom: []
  replicas: 1
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 6
    targetCpuPercent: 80
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 768Mi }
  database:
    # Connections for each replica.
    poolSize: 6
    # The rest applies to an external server. The name and the user default to the service's name, the key
    # to <name>-database-password, and the others to those of postgresql.external.
    host: ""
    name: ""
    user: ""
    existingSecret: ""
    passwordKey: ""
  # This service's own certificate, in place of tls.secret.
  tlsSecret: ""
  # Its name at the Ingress or Gateway. By default, <name>.<domain>.
  host: ""
  shutdown:
    # How long a stopping pod still takes calls, while DNS and proxies learn that it is going.
    delaySeconds: 5
    # How long it then has to finish what it has taken.
    graceSeconds: 10
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  # Replicas spread over each of these node labels.
  topologySpread:
    keys: [kubernetes.io/hostname, topology.kubernetes.io/zone]
    whenUnsatisfiable: ScheduleAnyway
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

# Tokens on the public ports. With no issuer, they are signed with a generated key.
auth:
  issuer: ""
  # Needed only when the issuer has no discovery document.
  jwksUrl: ""
  audience: sagamesh
  # The tenant of a token that names none.
  defaultTenant: ""
  claims: { tenant: tenant, roles: roles }
  # The issuer's CA bundle: one of secret and configMap.
  ca: { secret: "", configMap: "", key: ca.crt }

# TLS on the services' own ports.
tls:
  # Between services: none, server or mutual.
  internal: none
  public: false
  # A Secret with tls.crt, tls.key and ca.crt, as cert-manager writes it.
  secret: ""

postgresql:
  bundled: true
  image: docker.io/library/postgres:15.18-bookworm
  maxConnections: 150
  storage: { size: 8Gi, className: "" }
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []
  external:
    host: ""
    port: 5432
    # Holds <service>-database-password for each service.
    existingSecret: ""
    tls:
      enabled: false
      ca: { secret: "", configMap: "", key: ca.crt }
      # A Secret with tls.crt and tls.key, for a server that asks for a client certificate.
      clientSecret: ""

redis:
  bundled: true
  image: docker.io/library/redis:7.4.9-alpine
  # Half of the memory limit is given to keys; the oldest make way for new ones.
  resources:
    requests: { cpu: 25m, memory: 64Mi }
    limits: { memory: 128Mi }
  nodeSelector: {}
  tolerations: []
  external:
    host: ""
    port: 6379
    username: ""
    existingSecret: ""
    passwordKey: redis-password
    tls:
      enabled: false
      ca: { secret: "", configMap: "", key: ca.crt }
      clientSecret: ""

kafka:
  bundled: true
  image: docker.io/apache/kafka:4.4.0
  storage: { size: 8Gi, className: "" }
  # Half of the memory limit is the heap.
  resources:
    requests: { cpu: 100m, memory: 384Mi }
    limits: { memory: 768Mi }
  nodeSelector: {}
  tolerations: []
  topics:
    prefix: wow
    # false when the topics are made beforehand.
    create: true
    partitions: 4
    # 0 means three, or one for each broker where there are fewer.
    replicationFactor: 0
  external:
    # Each is host:port.
    bootstrapServers: []
    sasl:
      # none, plain, scram-sha-256 or scram-sha-512.
      mechanism: none
      username: ""
    existingSecret: ""
    passwordKey: kafka-password
    tls:
      enabled: false
      ca: { secret: "", configMap: "", key: ca.crt }
      clientSecret: ""

jaeger:
  # With false and no external endpoint, no spans are exported.
  bundled: true
  image: docker.io/jaegertracing/jaeger:2.12.0
  # Traces are kept in memory, and their number follows from the limit.
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 384Mi }
  nodeSelector: {}
  tolerations: []
  # Where a browser finds Jaeger, for the links of `helm test` and of the order page.
  link: http://localhost:16686
  # Any OTLP collector.
  external:
    endpoint: ""
    # http/protobuf or grpc.
    protocol: http/protobuf
    # Holds headers in the form name=value,name=value.
    existingSecret: ""
    headersKey: otlp-headers
    # TLS is on when the endpoint starts with https.
    tls:
      ca: { secret: "", configMap: "", key: ca.crt }
      clientSecret: ""

tracing:
  # The share of new traces that are recorded. `helm test` records all of its own.
  sampleRatio: 1

# docs/metrics.md explains these. The first two need the Prometheus Operator.
metrics:
  serviceMonitor:
    enabled: false
    intervalSeconds: 30
  alerts:
    enabled: false
    failedPercent: 1
    # For the 99th percentile. The histograms end at 10 seconds and at 10 minutes.
    commandMs: 1000
    timerSeconds: 10
    lag: 10000
  # The labels by which your Prometheus selects ServiceMonitors and rules.
  labels: {}
  dashboard:
    enabled: false
    # The labels by which Grafana's sidecar finds the ConfigMap.
    labels: { grafana_dashboard: "1" }

networkPolicy:
  enabled: true
  # Who else may reach the public ports, as NetworkPolicy peers: your ingress controller or gateway.
  # Pods of this namespace with the label <fullname>-client=true always may.
  publicFrom: []
  # Who may reach the metrics port: your Prometheus.
  metricsFrom: []
  # More egress rules for the services. DNS and the ports of the external servers are already open.
  extraEgress: []

ingress:
  enabled: false
  className: ""
  domain: ""
  # The certificate for the hosts. With none, the controller serves its default one.
  tlsSecret: ""
  # For the Ingress of each protocol. Your controller has to be told that the contexts speak gRPC.
  annotations: { grpc: {}, http: {} }

gateway:
  enabled: false
  parentRefs: []
  domain: ""

test:
  # A Secret whose key `token` holds a token for the flows. With auth.issuer, the default is <fullname>-test-token.
  tokenSecret: ""
  # Also runs the flows as a Job after each install, upgrade or Argo CD sync.
  job: false
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 384Mi }
