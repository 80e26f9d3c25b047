# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part field-paths-<back>:
      generateName: field-paths-
      annotations: {crossplane.io/composition-resource-name: back}
      labels: {crossplane.io/composite: field-paths}
      owners: {XNetwork field-paths: blocking controller}
      spec: {size: 3}
    Part field-paths-<paths>:
      generateName: field-paths-
      annotations: {crossplane.io/composition-resource-name: paths}
      labels: {crossplane.io/composite: field-paths, example.org/zone: eu-west-1}
      owners: {XNetwork field-paths: blocking controller}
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
    XNetwork field-paths:
      labels: {crossplane.io/composite: field-paths}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: field-paths}
        compositionRevisionRef: {name: field-paths-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: field-paths-<back>}
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: field-paths-<paths>}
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
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
        values: {doubled: 6}
  the provider reports:
    Part field-paths-<back>:
      status:
        conditions: {Ready: {reason: Available, status: 'True'}}
        id: net-1
        zones: [a, b]
    XNetwork field-paths: {status: {id: 'net-1:3', values: {zones: [b]}}}
  the provider takes its report back:
    Part field-paths-<back>: {status: {id: null, zones: null}}
    XNetwork field-paths: {status: {values: {zones: null}, id: null}}
