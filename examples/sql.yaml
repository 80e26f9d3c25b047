# A database, its owner, and a second role that may connect to it. See docs/postgres.md.
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec:
  credentials:
    source: PostgreSQLConnectionSecret
    connectionSecretRef: {name: db-conn}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Role
metadata: {name: orders-owner}
spec:
  providerConfigRef: {kind: ProviderConfig, name: default}
  writeConnectionSecretToRef: {name: orders-owner}
  forProvider:
    privileges: {login: true}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Role
metadata: {name: orders-reports}
spec:
  providerConfigRef: {kind: ProviderConfig, name: default}
  writeConnectionSecretToRef: {name: orders-reports}
  forProvider:
    privileges: {login: true}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Database
metadata: {name: orders}
spec:
  providerConfigRef: {kind: ProviderConfig, name: default}
  forProvider:
    ownerRef: {name: orders-owner}
    template: template0
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Grant
metadata: {name: orders-reports}
spec:
  providerConfigRef: {kind: ProviderConfig, name: default}
  forProvider:
    roleRef: {name: orders-reports}
    databaseRef: {name: orders}
    privileges: [CONNECT]
    revokePublicOnDb: true
