# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-field-paths-<back>:
      generateName: native-field-paths-
      annotations: {crossplane.io/composition-resource-name: back}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-field-paths
      owners: {XNetwork native-field-paths: blocking controller}
      spec: {size: 3}
    Part native-field-paths-<paths>:
      generateName: native-field-paths-
      annotations: {crossplane.io/composition-resource-name: paths}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-field-paths
        example.org/zone: eu-west-1
      owners: {XNetwork native-field-paths: blocking controller}
      spec:
        values:
          combined: eu-west-1/1
          empty: ''
          fromSet: 1
          made: {up: [null, null, {deep: 1}]}
          nested: {c: <d>}
          overwritten: eu-west-1
          rules: [{cidr: eu-west-1, port: 1}, {port: 2}, {cidr: eu-west-1, port: 3}]
          shouted: EU-WEST-1/1
          word: eu-west-1
    XNetwork native-field-paths:
      labels: {crossplane.io/composite: native-field-paths}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-field-paths}
        compositionRevisionRef: {name: native-field-paths-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-field-paths-<back>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-field-paths-<paths>
        values:
          empty: ''
          list: [a, 1, true]
          map: {a: {c: <d>}, b: 1}
          one: 1
          word: eu-west-1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
        values: {doubled: 6}
  the provider reports:
    Part native-field-paths-<back>:
      status:
        conditions: {Ready: {reason: Available, status: 'True'}}
        id: net-1
        zones: [a, b]
    XNetwork native-field-paths:
      annotations: {learnt: net-1}
      labels: {learnt: net-1}
      spec: {values: {learnt: net-1}}
      status: {id: 'net-1:3', values: {zones: [b]}}
  the provider takes its report back: {Part native-field-paths-<back>: {status: {id: null, zones: null}}}
