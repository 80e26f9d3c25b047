apiVersion: v1
kind: Namespace
metadata:
  name: xplane-system
---
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: Provider
metadata:
  name: default
spec:
  credentialsSecretRef:
    namespace: xplane-system
    name: postgres-admin
---
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: DatabaseInstanceClass
metadata:
  name: standard
  labels:
    tier: standard
  annotations:
    resourceclass.crossplane.io/is-default-class: "true"
specTemplate:
  providerRef:
    name: default
  writeConnectionSecretsToNamespace: xplane-system
  reclaimPolicy: Delete
  forProvider:
    connectionLimit: 20
