# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    CompositeResourceDefinition cabinets.cases.xplane-admin.dev:
      finalizers: {defined.apiextensions.crossplane.io: true}
      status:
        conditions: {Established: {reason: WatchingCompositeResource, status: 'True'}}
        controllers:
          compositeResourceClaimType: {apiVersion: '', kind: ''}
          compositeResourceType: {apiVersion: cases.xplane-admin.dev/v1, kind: Cabinet}
    CompositeResourceDefinition drawers.cases.xplane-admin.dev:
      finalizers: {defined.apiextensions.crossplane.io: true}
      status:
        conditions: {Established: {reason: WatchingCompositeResource, status: 'True'}}
        controllers:
          compositeResourceClaimType: {apiVersion: '', kind: ''}
          compositeResourceType: {apiVersion: cases.xplane-admin.dev/v1, kind: Drawer}
    CustomResourceDefinition cabinets.cases.xplane-admin.dev:
      owners: {CompositeResourceDefinition cabinets.cases.xplane-admin.dev: blocking controller}
      spec:
        group: cases.xplane-admin.dev
        names:
          plural: cabinets
          singular: cabinet
          kind: Cabinet
          listKind: CabinetList
          categories: [composite]
        scope: Cluster
        versions:
        - name: v1alpha1
          served: true
          storage: false
          deprecated: true
          deprecationWarning: use v1
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object, properties: {name: {type: string, maxLength: 63}}}
                spec:
                  type: object
                  properties:
                    crossplane:
                      description: Configures how Crossplane will reconcile this composite resource
                      type: object
                      properties:
                        compositionRef: {type: object, required: [name], properties: {name: {type: string}}}
                        compositionRevisionRef: {type: object, required: [name], properties: {name: {type: string}}}
                        compositionRevisionSelector:
                          type: object
                          required: [matchLabels]
                          properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                        compositionSelector:
                          type: object
                          required: [matchLabels]
                          properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                        compositionUpdatePolicy: {type: string, default: Manual, enum: [Automatic, Manual]}
                        resourceRefs:
                          type: array
                          items:
                            type: object
                            required: [apiVersion, kind]
                            properties:
                              apiVersion: {type: string}
                              kind: {type: string}
                              name: {type: string}
                              namespace: {type: string}
                          x-kubernetes-list-type: atomic
                status:
                  type: object
                  properties:
                    conditions:
                      description: Conditions of the resource.
                      type: array
                      items:
                        type: object
                        required: [lastTransitionTime, reason, status, type]
                        properties:
                          lastTransitionTime: {type: string, format: date-time}
                          message: {type: string}
                          observedGeneration: {type: integer, format: int64}
                          reason: {type: string}
                          status: {type: string}
                          type: {type: string}
                      x-kubernetes-list-map-keys: [type]
                      x-kubernetes-list-type: map
          subresources: {status: {}}
          additionalPrinterColumns:
          - {name: SYNCED, type: string, jsonPath: '.status.conditions[?(@.type==''Synced'')].status'}
          - {name: READY, type: string, jsonPath: '.status.conditions[?(@.type==''Ready'')].status'}
          - {name: COMPOSITION, type: string, jsonPath: .spec.crossplane.compositionRef.name}
          - name: COMPOSITIONREVISION
            type: string
            priority: 1
            jsonPath: .spec.crossplane.compositionRevisionRef.name
          - {name: AGE, type: date, jsonPath: .metadata.creationTimestamp}
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object, properties: {name: {type: string, maxLength: 63}}}
                spec:
                  type: object
                  properties:
                    crossplane:
                      description: Configures how Crossplane will reconcile this composite resource
                      type: object
                      properties:
                        compositionRef: {type: object, required: [name], properties: {name: {type: string}}}
                        compositionRevisionRef: {type: object, required: [name], properties: {name: {type: string}}}
                        compositionRevisionSelector:
                          type: object
                          required: [matchLabels]
                          properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                        compositionSelector:
                          type: object
                          required: [matchLabels]
                          properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                        compositionUpdatePolicy: {type: string, default: Manual, enum: [Automatic, Manual]}
                        resourceRefs:
                          type: array
                          items:
                            type: object
                            required: [apiVersion, kind]
                            properties:
                              apiVersion: {type: string}
                              kind: {type: string}
                              name: {type: string}
                              namespace: {type: string}
                          x-kubernetes-list-type: atomic
                  x-kubernetes-preserve-unknown-fields: true
                status:
                  type: object
                  properties:
                    conditions:
                      description: Conditions of the resource.
                      type: array
                      items:
                        type: object
                        required: [lastTransitionTime, reason, status, type]
                        properties:
                          lastTransitionTime: {type: string, format: date-time}
                          message: {type: string}
                          observedGeneration: {type: integer, format: int64}
                          reason: {type: string}
                          status: {type: string}
                          type: {type: string}
                      x-kubernetes-list-map-keys: [type]
                      x-kubernetes-list-type: map
          subresources: {status: {}}
          additionalPrinterColumns:
          - {name: SYNCED, type: string, jsonPath: '.status.conditions[?(@.type==''Synced'')].status'}
          - {name: READY, type: string, jsonPath: '.status.conditions[?(@.type==''Ready'')].status'}
          - {name: COMPOSITION, type: string, jsonPath: .spec.crossplane.compositionRef.name}
          - name: COMPOSITIONREVISION
            type: string
            priority: 1
            jsonPath: .spec.crossplane.compositionRevisionRef.name
          - {name: AGE, type: date, jsonPath: .metadata.creationTimestamp}
        conversion: {strategy: None}
    CustomResourceDefinition drawers.cases.xplane-admin.dev:
      owners: {CompositeResourceDefinition drawers.cases.xplane-admin.dev: blocking controller}
      spec:
        group: cases.xplane-admin.dev
        names:
          plural: drawers
          singular: drawer
          kind: Drawer
          listKind: DrawerList
          categories: [composite]
        scope: Namespaced
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object, properties: {name: {type: string, maxLength: 63}}}
                spec:
                  type: object
                  properties:
                    count: {type: integer}
                    crossplane:
                      description: Configures how Crossplane will reconcile this composite resource
                      type: object
                      properties:
                        compositionRef: {type: object, required: [name], properties: {name: {type: string}}}
                        compositionRevisionRef: {type: object, required: [name], properties: {name: {type: string}}}
                        compositionRevisionSelector:
                          type: object
                          required: [matchLabels]
                          properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                        compositionSelector:
                          type: object
                          required: [matchLabels]
                          properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                        compositionUpdatePolicy: {type: string, default: Automatic, enum: [Automatic, Manual]}
                        resourceRefs:
                          type: array
                          items:
                            type: object
                            required: [apiVersion, kind]
                            properties: {apiVersion: {type: string}, kind: {type: string}, name: {type: string}}
                          x-kubernetes-list-type: atomic
                status:
                  type: object
                  properties:
                    conditions:
                      description: Conditions of the resource.
                      type: array
                      items:
                        type: object
                        required: [lastTransitionTime, reason, status, type]
                        properties:
                          lastTransitionTime: {type: string, format: date-time}
                          message: {type: string}
                          observedGeneration: {type: integer, format: int64}
                          reason: {type: string}
                          status: {type: string}
                          type: {type: string}
                      x-kubernetes-list-map-keys: [type]
                      x-kubernetes-list-type: map
                    count: {type: integer}
          subresources: {status: {}, scale: {specReplicasPath: .spec.count, statusReplicasPath: .status.count}}
          additionalPrinterColumns:
          - {name: SYNCED, type: string, jsonPath: '.status.conditions[?(@.type==''Synced'')].status'}
          - {name: READY, type: string, jsonPath: '.status.conditions[?(@.type==''Ready'')].status'}
          - {name: COMPOSITION, type: string, jsonPath: .spec.crossplane.compositionRef.name}
          - name: COMPOSITIONREVISION
            type: string
            priority: 1
            jsonPath: .spec.crossplane.compositionRevisionRef.name
          - {name: AGE, type: date, jsonPath: .metadata.creationTimestamp}
        conversion: {strategy: None}
