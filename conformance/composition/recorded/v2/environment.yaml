# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part environment-<reader>:
      generateName: environment-
      annotations: {crossplane.io/composition-resource-name: reader}
      labels: {crossplane.io/composite: environment}
      owners: {XNetwork environment: blocking controller}
      spec: {values: {text: 1e+06}}
    Part environment-<source>:
      generateName: environment-
      annotations: {crossplane.io/composition-resource-name: source}
      labels: {crossplane.io/composite: environment}
      owners: {XNetwork environment: blocking controller}
      spec: {size: 2, values: {later: north-1e+06, text: '1000000'}}
    XNetwork environment:
      labels: {crossplane.io/composite: environment}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: environment}
        compositionRevisionRef: {name: environment-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: environment-<reader>}
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: environment-<source>}
        values: {million: 1000000}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
        values: {combined: north-1e+06}
  the provider reports:
    Part environment-<reader>: {spec: {values: {both: net-1+net-1/2}}}
    Part environment-<source>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: net-1}}
