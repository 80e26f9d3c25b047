# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Site cases/refused-pipelines-wrong-scope:
      labels: {crossplane.io/composite: refused-pipelines-wrong-scope}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: refused-pipelines-wrong-scope}
          compositionRevisionRef: {name: refused-pipelines-wrong-scope-<revision 1>}
          compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: cannot apply cluster scoped composed resource "disk" (a Part named ) for a namespaced composite resource.'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-no-base:
      labels: {crossplane.io/composite: refused-pipelines-no-base}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-no-base}
        compositionRevisionRef: {name: refused-pipelines-no-base-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: composed resource "disk" has no base template, and was not produced by a previous Function in the pipeline'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-no-function:
      labels: {crossplane.io/composite: refused-pipelines-no-function}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-no-function}
        compositionRevisionRef: {name: refused-pipelines-no-function-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: cannot run Composition pipeline step "only": cannot get gRPC client connection for Function "function-not-installed": cannot find an active FunctionRevision (a FunctionRevision with spec.desiredState: Active)'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-no-kind:
      labels: {crossplane.io/composite: refused-pipelines-no-kind}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-no-kind}
        compositionRevisionRef: {name: refused-pipelines-no-kind-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: cannot parse base template of composed resource "disk": Object ''Kind'' is missing in ''{"apiVersion":"v1"}'''
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-no-patch-set:
      labels: {crossplane.io/composite: refused-pipelines-no-patch-set}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-no-patch-set}
        compositionRevisionRef: {name: refused-pipelines-no-patch-set-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: cannot resolve PatchSets: cannot find PatchSet by name none'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-no-resources:
      labels: {crossplane.io/composite: refused-pipelines-no-resources}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-no-resources}
        compositionRevisionRef: {name: refused-pipelines-no-resources-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: invalid Function input: resources: Required value: resources or environment patches are required'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-no-wildcard-match:
      labels: {crossplane.io/composite: refused-pipelines-no-wildcard-match}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-no-wildcard-match}
        compositionRevisionRef: {name: refused-pipelines-no-wildcard-match-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: cannot render composed resource "disk" "FromCompositeFieldPath" patch at index 0: cannot expand ToFieldPath spec.values.a[*].b'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-not-a-map:
      labels: {crossplane.io/composite: refused-pipelines-not-a-map}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-not-a-map}
        compositionRevisionRef: {name: refused-pipelines-not-a-map-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: cannot render composed resource "disk" "FromCompositeFieldPath" patch at index 0: spec.region: not an object'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-not-a-number:
      labels: {crossplane.io/composite: refused-pipelines-not-a-number}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-not-a-number}
        compositionRevisionRef: {name: refused-pipelines-not-a-number-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: cannot render composed resource "disk" "FromCompositeFieldPath" patch at index 0: transform at index 0 returned error: convert transform could not resolve: strconv.ParseInt: parsing "north": invalid syntax'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork refused-pipelines-unknown-setting:
      labels: {crossplane.io/composite: refused-pipelines-unknown-setting}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: refused-pipelines-unknown-setting}
        compositionRevisionRef: {name: refused-pipelines-unknown-setting-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "only" returned a fatal result: cannot get Function input: cannot get function input *v1beta1.Resources from *v1.RunFunctionRequest: cannot unmarshal JSON from *structpb.Struct into *v1beta1.Resources: json: cannot unmarshal Go value of type v1beta1.ComposedTemplate: unknown name "colour"'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
