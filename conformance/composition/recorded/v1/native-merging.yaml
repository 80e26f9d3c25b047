# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-merging-<append>:
      generateName: native-merging-
      annotations: {crossplane.io/composition-resource-name: append}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-merging
      owners: {XNetwork native-merging: blocking controller}
      spec: {values: {list: [1, 2, 3]}}
    Part native-merging-<force>:
      generateName: native-merging-
      annotations: {crossplane.io/composition-resource-name: force}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-merging
      owners: {XNetwork native-merging: blocking controller}
      spec:
        values:
          list: [2, 3]
          map:
            both: new
            inner: {both: new, new: 1, old: 1}
            list: [2, 3]
            new: 1
            old: 1
            zero: 5
    Part native-merging-<keep>:
      generateName: native-merging-
      annotations: {crossplane.io/composition-resource-name: keep}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-merging
      owners: {XNetwork native-merging: blocking controller}
      spec:
        values:
          list: [1, 2]
          map:
            both: old
            inner: {both: old, new: 1, old: 1}
            list: [1, 2]
            new: 1
            old: 1
            zero: 5
    XNetwork native-merging:
      labels: {crossplane.io/composite: native-merging}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-merging}
        compositionRevisionRef: {name: native-merging-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-merging-<append>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-merging-<force>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-merging-<keep>
        values:
          list: [2, 3]
          map: {both: new, inner: {both: new, new: 1}, list: [2, 3], new: 1, zero: 5}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the sources change:
    Part native-merging-<append>: {spec: {values: {list: [1, 2, 3, 4]}}}
    Part native-merging-<force>: {spec: {values: {list: [4], map: {new: 2}}}}
    XNetwork native-merging: {spec: {values: {list: [4], map: {new: 2}}}}
