# A database, its owner, and a second role that may connect to it. See docs/control-plane/postgres.md.
# They use the ClusterProviderConfig named default, which the demo has. A server has one set of
# names for all namespaces: to apply this in a second namespace, change them.
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Role
metadata: {name: orders-owner}
spec:
  writeConnectionSecretToRef: {name: orders-owner}
  forProvider:
    privileges: {login: true}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Role
metadata: {name: orders-reports}
spec:
  writeConnectionSecretToRef: {name: orders-reports}
  forProvider:
    privileges: {login: true}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Database
metadata: {name: orders}
spec:
  forProvider:
    ownerRef: {name: orders-owner}
    template: template0
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Grant
metadata: {name: orders-reports}
spec:
  forProvider:
    roleRef: {name: orders-reports}
    databaseRef: {name: orders}
    privileges: [CONNECT]
    revokePublicOnDb: true
