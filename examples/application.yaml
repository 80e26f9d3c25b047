# One claim that yields a Role, a Database, a Grant and a ConfigMap. Its credentials arrive in the
# Secret my-app. The demo has its XRD and Composition, from
# xplane_admin/control/manifests/application.yaml.
apiVersion: demo.xplane-admin.dev/v1alpha1
kind: Application
metadata:
  name: my-app
  namespace: default
spec:
  size: small
  logLevel: debug
  writeConnectionSecretToRef:
    name: my-app
