apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: Namespace
metadata:
  name: payments
---
apiVersion: v1
kind: Namespace
metadata:
  name: analytics
---
# Keeps its databases when their claims go.
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: DatabaseInstanceClass
metadata:
  name: production
  labels:
    tier: production
specTemplate:
  providerRef:
    name: default
  writeConnectionSecretsToNamespace: xplane-system
  reclaimPolicy: Retain
  forProvider:
    connectionLimit: 50
---
# Its Secret holds a wrong password.
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: Provider
metadata:
  name: legacy
spec:
  credentialsSecretRef:
    namespace: xplane-system
    name: postgres-legacy
---
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: DatabaseInstanceClass
metadata:
  name: legacy
  labels:
    tier: legacy
specTemplate:
  providerRef:
    name: legacy
  writeConnectionSecretsToNamespace: xplane-system
---
# Made ahead of its claim.
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: DatabaseInstance
metadata:
  name: shared-catalog
spec:
  providerRef:
    name: default
  reclaimPolicy: Retain
  writeConnectionSecretToRef:
    namespace: xplane-system
    name: shared-catalog
---
# Binds through the default class.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: shop
  name: orders
  labels:
    team: storefront
spec:
  engineVersion: "16"
  writeConnectionSecretToRef:
    name: orders-database
---
# Binds to the database above.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: shop
  name: catalog
  labels:
    team: storefront
spec:
  resourceRef:
    apiVersion: postgres.xplane-admin.dev/v1alpha1
    kind: DatabaseInstance
    name: shared-catalog
  writeConnectionSecretToRef:
    name: catalog-database
---
# Binds through a selector.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: payments
  name: ledger
  labels:
    team: payments
spec:
  engineVersion: "17"
  classSelector:
    matchLabels:
      tier: production
  writeConnectionSecretToRef:
    name: ledger-database
---
# Fails on the legacy Provider's credentials.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: payments
  name: invoices
  labels:
    team: payments
spec:
  classSelector:
    matchLabels:
      tier: legacy
  writeConnectionSecretToRef:
    name: invoices-database
---
# Waits, since no class has this label.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: analytics
  name: warehouse
  labels:
    team: data
spec:
  classSelector:
    matchLabels:
      tier: warehouse
  writeConnectionSecretToRef:
    name: warehouse-database
---
# Fails for the same reason as invoices.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: shop
  name: reviews
  labels:
    team: storefront
spec:
  classSelector:
    matchLabels:
      tier: legacy
  writeConnectionSecretToRef:
    name: reviews-database
---
# Binds, and then its resource is moved to the legacy Provider.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: payments
  name: refunds
  labels:
    team: payments
spec:
  writeConnectionSecretToRef:
    name: refunds-database
---
# Binds, and then its resource is paused and edited.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: shop
  name: sessions
  labels:
    team: storefront
spec:
  writeConnectionSecretToRef:
    name: sessions-database
---
# Binds, and is then deleted while another finalizer holds its resource.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  namespace: analytics
  name: scratch
  labels:
    team: data
spec:
  writeConnectionSecretToRef:
    name: scratch-database
---
# Free to be claimed. A second resource then names the same database.
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: DatabaseInstance
metadata:
  name: reporting
spec:
  providerRef:
    name: default
