# A database from the default class. Its credentials arrive in the Secret my-database.
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  name: my-database
  namespace: default
spec:
  engineVersion: "16"
  writeConnectionSecretToRef:
    name: my-database
