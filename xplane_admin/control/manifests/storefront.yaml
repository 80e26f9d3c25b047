apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: demo.xplane-admin.dev/v1alpha1
kind: Application
metadata:
  name: storefront
  namespace: shop
spec:
  size: large
  writeConnectionSecretToRef:
    name: storefront
