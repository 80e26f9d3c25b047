# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    CompositeResourceDefinition xshelfs.cases.xplane-admin.dev:
      annotations: {own: note}
      finalizers: {offered.apiextensions.crossplane.io: true, defined.apiextensions.crossplane.io: true}
      status:
        conditions:
          Offered: {reason: WatchingCompositeResourceClaim, status: 'True'}
          Established: {reason: WatchingCompositeResource, status: 'True'}
        controllers:
          compositeResourceClaimType: {apiVersion: cases.xplane-admin.dev/v1, kind: Shelf}
          compositeResourceType: {apiVersion: cases.xplane-admin.dev/v1, kind: XShelf}
    CustomResourceDefinition shelfs.cases.xplane-admin.dev:
      annotations: {note: oak}
      labels: {room: hall, team: joinery}
      owners: {CompositeResourceDefinition xshelfs.cases.xplane-admin.dev: blocking controller}
      spec:
        group: cases.xplane-admin.dev
        names:
          plural: shelfs
          singular: shelf
          kind: Shelf
          listKind: ShelfList
          categories: [claim]
        scope: Namespaced
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: A shelf.
              type: object
              required: [spec]
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
                spec:
                  description: What is wanted.
                  type: object
                  required: [colour]
                  oneOf: [{required: [colour]}, {required: [free]}]
                  properties:
                    colour: {type: string}
                    compositeDeletePolicy: {type: string, default: Background, enum: [Background, Foreground]}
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
                    compositionUpdatePolicy: {type: string, enum: [Automatic, Manual]}
                    count: {type: integer, default: 1}
                    free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    publishConnectionDetailsTo:
                      type: object
                      required: [name]
                      properties:
                        configRef: {type: object, default: {name: default}, properties: {name: {type: string}}}
                        metadata:
                          type: object
                          properties:
                            annotations: {type: object, additionalProperties: {type: string}}
                            labels: {type: object, additionalProperties: {type: string}}
                            type: {type: string}
                        name: {type: string}
                    resourceRef:
                      type: object
                      required: [apiVersion, kind, name]
                      properties: {apiVersion: {type: string}, kind: {type: string}, name: {type: string}}
                    writeConnectionSecretToRef: {type: object, required: [name], properties: {name: {type: string}}}
                  x-kubernetes-validations: [{rule: self.count < 10, message: 'no'}]
                status:
                  description: What there is.
                  type: object
                  properties:
                    claimConditionTypes: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                    conditions:
                      description: Conditions of the resource.
                      type: array
                      items:
                        type: object
                        required: [lastTransitionTime, reason, status, type]
                        properties:
                          lastTransitionTime: {type: string, format: date-time}
                          message: {type: string}
                          reason: {type: string}
                          status: {type: string}
                          type: {type: string}
                      x-kubernetes-list-map-keys: [type]
                      x-kubernetes-list-type: map
                    connectionDetails: {type: object, properties: {lastPublishedTime: {type: string, format: date-time}}}
                    count: {type: integer}
          subresources: {status: {}}
          additionalPrinterColumns:
          - {name: COLOUR, type: string, priority: 1, jsonPath: .spec.colour}
          - {name: SYNCED, type: string, jsonPath: '.status.conditions[?(@.type==''Synced'')].status'}
          - {name: READY, type: string, jsonPath: '.status.conditions[?(@.type==''Ready'')].status'}
          - {name: CONNECTION-SECRET, type: string, jsonPath: .spec.writeConnectionSecretToRef.name}
          - {name: AGE, type: date, jsonPath: .metadata.creationTimestamp}
        conversion: {strategy: None}
    CustomResourceDefinition xshelfs.cases.xplane-admin.dev:
      annotations: {note: oak}
      labels: {room: hall, team: joinery}
      owners: {CompositeResourceDefinition xshelfs.cases.xplane-admin.dev: blocking controller}
      spec:
        group: cases.xplane-admin.dev
        names:
          plural: xshelfs
          singular: xshelf
          shortNames: [xshelf]
          kind: XShelf
          listKind: XShelfList
          categories: [furniture, composite]
        scope: Cluster
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: A shelf.
              type: object
              required: [spec]
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
                spec:
                  description: What is wanted.
                  type: object
                  required: [colour]
                  oneOf: [{required: [colour]}, {required: [free]}]
                  properties:
                    claimRef:
                      type: object
                      required: [apiVersion, kind, namespace, name]
                      properties:
                        apiVersion: {type: string}
                        kind: {type: string}
                        name: {type: string}
                        namespace: {type: string}
                    colour: {type: string}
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
                    count: {type: integer, default: 1}
                    free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    publishConnectionDetailsTo:
                      type: object
                      required: [name]
                      properties:
                        configRef: {type: object, default: {name: default}, properties: {name: {type: string}}}
                        metadata:
                          type: object
                          properties:
                            annotations: {type: object, additionalProperties: {type: string}}
                            labels: {type: object, additionalProperties: {type: string}}
                            type: {type: string}
                        name: {type: string}
                    resourceRefs:
                      type: array
                      items:
                        type: object
                        required: [apiVersion, kind]
                        properties: {apiVersion: {type: string}, kind: {type: string}, name: {type: string}}
                      x-kubernetes-list-type: atomic
                    writeConnectionSecretToRef:
                      type: object
                      required: [name, namespace]
                      properties: {name: {type: string}, namespace: {type: string}}
                  x-kubernetes-validations: [{rule: self.count < 10, message: 'no'}]
                status:
                  description: What there is.
                  type: object
                  properties:
                    claimConditionTypes: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                    conditions:
                      description: Conditions of the resource.
                      type: array
                      items:
                        type: object
                        required: [lastTransitionTime, reason, status, type]
                        properties:
                          lastTransitionTime: {type: string, format: date-time}
                          message: {type: string}
                          reason: {type: string}
                          status: {type: string}
                          type: {type: string}
                      x-kubernetes-list-map-keys: [type]
                      x-kubernetes-list-type: map
                    connectionDetails: {type: object, properties: {lastPublishedTime: {type: string, format: date-time}}}
                    count: {type: integer}
          subresources: {status: {}}
          additionalPrinterColumns:
          - {name: COLOUR, type: string, priority: 1, jsonPath: .spec.colour}
          - {name: SYNCED, type: string, jsonPath: '.status.conditions[?(@.type==''Synced'')].status'}
          - {name: READY, type: string, jsonPath: '.status.conditions[?(@.type==''Ready'')].status'}
          - {name: COMPOSITION, type: string, jsonPath: .spec.compositionRef.name}
          - name: COMPOSITIONREVISION
            type: string
            priority: 1
            jsonPath: .spec.compositionRevisionRef.name
          - {name: AGE, type: date, jsonPath: .metadata.creationTimestamp}
        conversion: {strategy: None}
    API server:
      a valid claim: accepted
      a claim without a required field: refused with 422
      a claim that breaks the spec's rule: refused with 422
      a claim that breaks the root's rule: accepted
      a claim with a long name: refused with 422
