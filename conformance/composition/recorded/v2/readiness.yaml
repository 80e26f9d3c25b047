# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part readiness-<condition>:
      generateName: readiness-
      annotations: {crossplane.io/composition-resource-name: condition}
      labels: {crossplane.io/composite: readiness}
      owners: {XNetwork readiness: blocking controller}
    Part readiness-<false>:
      generateName: readiness-
      annotations: {crossplane.io/composition-resource-name: 'false'}
      labels: {crossplane.io/composite: readiness}
      owners: {XNetwork readiness: blocking controller}
    Part readiness-<non-empty>:
      generateName: readiness-
      annotations: {crossplane.io/composition-resource-name: non-empty}
      labels: {crossplane.io/composite: readiness}
      owners: {XNetwork readiness: blocking controller}
    Part readiness-<string>:
      generateName: readiness-
      annotations: {crossplane.io/composition-resource-name: string}
      labels: {crossplane.io/composite: readiness}
      owners: {XNetwork readiness: blocking controller}
    Part readiness-<true>:
      generateName: readiness-
      annotations: {crossplane.io/composition-resource-name: 'true'}
      labels: {crossplane.io/composite: readiness}
      owners: {XNetwork readiness: blocking controller}
    Part readiness-<two>:
      generateName: readiness-
      annotations: {crossplane.io/composition-resource-name: two}
      labels: {crossplane.io/composite: readiness}
      owners: {XNetwork readiness: blocking controller}
    XNetwork readiness:
      labels: {crossplane.io/composite: readiness}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: readiness}
        compositionRevisionRef: {name: readiness-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: readiness-<condition>
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: readiness-<false>}
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: readiness-<non-empty>
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: readiness-<string>}
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: readiness-<true>}
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: readiness-<two>}
        values: {}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready:
            message: 'Unready resources: condition, false, non-empty, and 3 more'
            reason: Creating
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the first group fails its checks:
    Part readiness-<condition>: {status: {busy: true, conditions: {Up: {status: 'False'}}, count: 2}}
    Part readiness-<false>: {status: {busy: true, conditions: {Up: {status: 'False'}}, count: 2}}
    Part readiness-<non-empty>: {status: {done: true, id: '', state: up}}
    Part readiness-<string>: {status: {done: true, id: '', state: up}}
    Part readiness-<true>: {status: {done: true, id: '', state: up}}
    Part readiness-<two>: {status: {done: true, id: '', state: up}}
    XNetwork readiness: {status: {conditions: {Ready: {message: 'Unready resources: condition, false'}}}}
  three of the second group fail:
    Part readiness-<condition>: {status: {busy: false, conditions: {Up: {status: 'True'}}, count: 3}}
    Part readiness-<false>: {status: {busy: false, conditions: {Up: {status: 'True'}}, count: 3}}
    Part readiness-<non-empty>: {status: {state: down, id: null}}
    Part readiness-<string>: {status: {state: down, id: null}}
    Part readiness-<true>: {status: {state: down, id: null}}
    Part readiness-<two>: {status: {state: down, id: null}}
    XNetwork readiness: {status: {conditions: {Ready: {message: 'Unready resources: non-empty, string, and two'}}}}
  two of the second group fail:
    Part readiness-<non-empty>: {status: {done: false, id: x, state: up}}
    Part readiness-<string>: {status: {done: false, id: x, state: up}}
    Part readiness-<true>: {status: {done: false, id: x, state: up}}
    Part readiness-<two>: {status: {done: false, id: x, state: up}}
    XNetwork readiness: {status: {conditions: {Ready: {message: 'Unready resources: true, two'}}}}
  all pass:
    Part readiness-<non-empty>: {status: {done: true}}
    Part readiness-<string>: {status: {done: true}}
    Part readiness-<true>: {status: {done: true}}
    Part readiness-<two>: {status: {done: true}}
    XNetwork readiness: {status: {conditions: {Ready: {reason: Available, status: 'True', message: null}}}}
