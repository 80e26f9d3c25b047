# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part merging-<forcemergeobjects>:
      generateName: merging-
      annotations: {crossplane.io/composition-resource-name: forcemergeobjects}
      labels: {crossplane.io/composite: merging}
      owners: {XNetwork merging: blocking controller}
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
    Part merging-<forcemergeobjectsappendarrays>:
      generateName: merging-
      annotations: {crossplane.io/composition-resource-name: forcemergeobjectsappendarrays}
      labels: {crossplane.io/composite: merging}
      owners: {XNetwork merging: blocking controller}
      spec:
        values:
          list: [1, 2, 3]
          map:
            both: new
            inner: {both: new, new: 1, old: 1}
            list: [1, 2, 2, 3]
            new: 1
            old: 1
            zero: 5
    Part merging-<mergeobjects>:
      generateName: merging-
      annotations: {crossplane.io/composition-resource-name: mergeobjects}
      labels: {crossplane.io/composite: merging}
      owners: {XNetwork merging: blocking controller}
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
    Part merging-<mergeobjectsappendarrays>:
      generateName: merging-
      annotations: {crossplane.io/composition-resource-name: mergeobjectsappendarrays}
      labels: {crossplane.io/composite: merging}
      owners: {XNetwork merging: blocking controller}
      spec:
        values:
          list: [1, 2, 3]
          map:
            both: old
            inner: {both: old, new: 1, old: 1}
            list: [1, 2, 2, 3]
            new: 1
            old: 1
            zero: 5
    Part merging-<replace>:
      generateName: merging-
      annotations: {crossplane.io/composition-resource-name: replace}
      labels: {crossplane.io/composite: merging}
      owners: {XNetwork merging: blocking controller}
      spec:
        values:
          list: [2, 3]
          map: {both: new, inner: {both: new, new: 1}, list: [2, 3], new: 1, zero: 5}
    XNetwork merging:
      labels: {crossplane.io/composite: merging}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: merging}
        compositionRevisionRef: {name: merging-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: merging-<forcemergeobjects>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: merging-<forcemergeobjectsappendarrays>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: merging-<mergeobjects>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: merging-<mergeobjectsappendarrays>
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: merging-<replace>}
        values:
          list: [2, 3]
          map: {both: new, inner: {both: new, new: 1}, list: [2, 3], new: 1, zero: 5}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the sources change:
    Part merging-<forcemergeobjects>: {spec: {values: {list: [4], map: {new: 2}}}}
    Part merging-<forcemergeobjectsappendarrays>: {spec: {values: {list: [1, 2, 4], map: {new: 2}}}}
    Part merging-<mergeobjects>: {spec: {values: {map: {new: 2}}}}
    Part merging-<mergeobjectsappendarrays>: {spec: {values: {list: [1, 2, 4], map: {new: 2}}}}
    Part merging-<replace>: {spec: {values: {list: [4], map: {new: 2}}}}
    XNetwork merging: {spec: {values: {list: [4], map: {new: 2}}}}
