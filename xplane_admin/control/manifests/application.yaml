# What a platform team writes so that examples/application.yaml works. See docs/control-plane/composites.md.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xapplications.demo.xplane-admin.dev
spec:
  group: demo.xplane-admin.dev
  names: {kind: XApplication, plural: xapplications}
  claimNames: {kind: Application, plural: applications}
  connectionSecretKeys: [endpoint, port, username, password, database]
  defaultCompositionRef: {name: application}
  defaultCompositeDeletePolicy: Foreground
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          description: A database with a role of its own, and a ConfigMap of settings.
          properties:
            spec:
              type: object
              properties:
                size:
                  type: string
                  description: How many connections the database takes. Small is 10, and large 50.
                  enum: [small, large]
                  default: small
                logLevel:
                  type: string
                  description: Goes into the ConfigMap that is named after the claim.
                  enum: [debug, info, warning]
                  default: info
            status:
              type: object
              properties:
                database:
                  type: string
                  description: The database's name on the server.
                resourceNames:
                  type: object
                  description: The names of the composed resources, which the Composition keeps.
                  additionalProperties: {type: string}
---
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: patch-and-transform
spec:
  package: crossplane-contrib/function-patch-and-transform:v0.8.2
---
# Objects that name it go to this same cluster, with the worker's rights.
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: control-plane
spec:
  credentials:
    source: InjectedIdentity
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: application
spec:
  compositeTypeRef: {apiVersion: demo.xplane-admin.dev/v1alpha1, kind: XApplication}
  writeConnectionSecretsToNamespace: xplane-system
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        # A generated name follows from the entry's name below, so renaming an entry would delete
        # its resource and make an empty one. Each entry therefore saves its resource's name in the
        # status, and reuses it. These two patches keep that status while an entry is being renamed.
        environment:
          patches:
            - type: FromCompositeFieldPath
              fromFieldPath: status.resourceNames
              toFieldPath: resourceNames
            - type: ToCompositeFieldPath
              fromFieldPath: resourceNames
              toFieldPath: status.resourceNames
        resources:
          - name: role
            base:
              apiVersion: postgresql.sql.crossplane.io/v1alpha1
              kind: Role
              spec:
                writeConnectionSecretToRef: {namespace: xplane-system}
                forProvider:
                  privileges: {login: true}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: status.resourceNames.role
                toFieldPath: metadata.name
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: status.resourceNames.role
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms:
                  - type: string
                    string: {type: Format, fmt: "%s-role"}
            connectionDetails:
              - {name: endpoint, type: FromConnectionSecretKey, fromConnectionSecretKey: endpoint}
              - {name: port, type: FromConnectionSecretKey, fromConnectionSecretKey: port}
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
          - name: database
            base:
              apiVersion: postgresql.sql.crossplane.io/v1alpha1
              kind: Database
              spec:
                forProvider:
                  ownerSelector: {matchControllerRef: true}
                  template: template0
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: status.resourceNames.database
                toFieldPath: metadata.name
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: status.resourceNames.database
              - type: FromCompositeFieldPath
                fromFieldPath: spec.size
                toFieldPath: spec.forProvider.connectionLimit
                transforms:
                  - type: map
                    map: {small: 10, large: 50}
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.annotations[crossplane.io/external-name]
                toFieldPath: status.database
            connectionDetails:
              - name: database
                type: FromFieldPath
                fromFieldPath: metadata.annotations[crossplane.io/external-name]
          - name: grant
            base:
              apiVersion: postgresql.sql.crossplane.io/v1alpha1
              kind: Grant
              spec:
                forProvider:
                  roleSelector: {matchControllerRef: true}
                  databaseSelector: {matchControllerRef: true}
                  privileges: [CONNECT]
                  revokePublicOnDb: true
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: status.resourceNames.grant
                toFieldPath: metadata.name
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: status.resourceNames.grant
          - name: settings
            base:
              apiVersion: kubernetes.crossplane.io/v1alpha2
              kind: Object
              spec:
                providerConfigRef: {name: control-plane}
                forProvider:
                  manifest: {apiVersion: v1, kind: ConfigMap}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: status.resourceNames.settings
                toFieldPath: metadata.name
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: status.resourceNames.settings
              - type: FromCompositeFieldPath
                fromFieldPath: spec.claimRef.namespace
                toFieldPath: spec.forProvider.manifest.metadata.namespace
              - type: FromCompositeFieldPath
                fromFieldPath: spec.claimRef.name
                toFieldPath: spec.forProvider.manifest.metadata.name
              - type: FromCompositeFieldPath
                fromFieldPath: spec.logLevel
                toFieldPath: spec.forProvider.manifest.data.LOG_LEVEL
