# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-readiness-<condition>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: condition}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    Part native-readiness-<false>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: 'false'}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    Part native-readiness-<integer>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: integer}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    Part native-readiness-<non-empty>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: non-empty}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    Part native-readiness-<string>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: string}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    Part native-readiness-<true>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: 'true'}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    Part native-readiness-<two>:
      generateName: native-readiness-
      annotations: {crossplane.io/composition-resource-name: two}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-readiness
      owners: {XNetwork native-readiness: blocking controller}
    XNetwork native-readiness:
      labels: {crossplane.io/composite: native-readiness}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-readiness}
        compositionRevisionRef: {name: native-readiness-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<condition>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<false>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<integer>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<non-empty>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<string>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<true>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-readiness-<two>
        values: {}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready:
            message: 'Unready resources: condition, false, integer, and 4 more'
            reason: Creating
            status: 'False'
  the first group fails its checks:
    Part native-readiness-<condition>: {status: {busy: true, conditions: {Up: {status: 'False'}}, count: 2}}
    Part native-readiness-<false>: {status: {busy: true, conditions: {Up: {status: 'False'}}, count: 2}}
    Part native-readiness-<integer>: {status: {busy: true, conditions: {Up: {status: 'False'}}, count: 2}}
    Part native-readiness-<non-empty>: {status: {done: true, id: '', state: up}}
    Part native-readiness-<string>: {status: {done: true, id: '', state: up}}
    Part native-readiness-<true>: {status: {done: true, id: '', state: up}}
    Part native-readiness-<two>: {status: {done: true, id: '', state: up}}
    XNetwork native-readiness:
      status: {conditions: {Ready: {message: 'Unready resources: condition, false, and integer'}}}
  three of the second group fail:
    Part native-readiness-<condition>: {status: {busy: false, conditions: {Up: {status: 'True'}}, count: 3}}
    Part native-readiness-<false>: {status: {busy: false, conditions: {Up: {status: 'True'}}, count: 3}}
    Part native-readiness-<integer>: {status: {busy: false, conditions: {Up: {status: 'True'}}, count: 3}}
    Part native-readiness-<non-empty>: {status: {state: down, id: null}}
    Part native-readiness-<string>: {status: {state: down, id: null}}
    Part native-readiness-<true>: {status: {state: down, id: null}}
    Part native-readiness-<two>: {status: {state: down, id: null}}
    XNetwork native-readiness: {status: {conditions: {Ready: {message: 'Unready resources: non-empty, string, and two'}}}}
  two of the second group fail:
    Part native-readiness-<non-empty>: {status: {done: false, id: x, state: up}}
    Part native-readiness-<string>: {status: {done: false, id: x, state: up}}
    Part native-readiness-<true>: {status: {done: false, id: x, state: up}}
    Part native-readiness-<two>: {status: {done: false, id: x, state: up}}
    XNetwork native-readiness: {status: {conditions: {Ready: {message: 'Unready resources: true, two'}}}}
  all pass:
    Part native-readiness-<non-empty>: {status: {done: true}}
    Part native-readiness-<string>: {status: {done: true}}
    Part native-readiness-<true>: {status: {done: true}}
    Part native-readiness-<two>: {status: {done: true}}
    XNetwork native-readiness: {status: {conditions: {Ready: {reason: Available, status: 'True', message: null}}}}
