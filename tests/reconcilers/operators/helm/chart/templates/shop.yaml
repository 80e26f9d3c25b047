apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Values.namespace | default .Release.Namespace }}
data:
  greeting: {{ tpl .Values.greeting . | toJson }}
  note: {{ .Values.note | default "" | b64enc | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ randAlphaNum 20 | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-orders
  annotations:
    helm.sh/resource-policy: keep
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  annotations:
spec:
  replicas: 1
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      hostNetwork: false
      tolerations: []
      containers:
        - name: shop
          image: shop:1
          ports:
            - containerPort: {{ .Values.port }}
          resources:
            limits: {cpu: 0.5, memory: 1024Mi}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
data:
  install: {{ .Release.IsInstall | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Namespace }}-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
{{- range $name, $kind := .Values.extra }}
---
apiVersion: v1
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
{{- if eq $kind "claim" }}
kind: PersistentVolumeClaim
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- else }}
kind: ConfigMap
{{- end }}
{{- end }}
{{- if gt (int .Values.port) 0 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
spec:
  minAvailable: 1
{{- end }}
