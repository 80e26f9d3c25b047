defaults:
  roles: [other]
entries:
  - id: operators.other_namespace
    title: It reaches outside its namespace
    phrases:
      - 'is kept to its own namespace'
      - without allowOtherNamespaces
    meaning: >-
      A namespaced resource may not lend its author the operator's rights outside that namespace.
    remedy: >-
      Change the spec so that the chart or playbook stays in the resource's namespace. If everybody
      who can write this kind may act in all namespaces, set `allowOtherNamespaces: true` on the
      kind's entry in the watches file.
    examples:
      - error: >-
          task "Copy the settings" failed: configmaps/app is in shop, and a resource in blog is kept
          to its own namespace unless its entry in the watches file has allowOtherNamespaces: true

  - id: operators.forbidden
    title: The operator lacks a permission
    phrases:
      - 'is forbidden: User "[^"]*" cannot \w+ resource'
    requires: '^task ".*" failed: |^(INSTALLATION|UPGRADE) FAILED|^cannot repair '
    values:
      - 'User "(?P<user>[^"]+)" cannot (?P<verb>\w+) resource "(?P<plural>[^"]+)"'
    meaning: The chart or playbook works with the operator's permissions, which lack this one.
    remedy: >-
      Allow [[`{user}`||the operator's service account]] to [[{verb} `{plural}`||make the call that
      the error names]]. Add the rule to `config/rbac/role.yaml` in the operator's project, and
      apply the output of `xplane-admin manifests` again.
    examples:
      - error: >-
          INSTALLATION FAILED: ingresses.networking.k8s.io is forbidden: User "worker" cannot create
          resource "ingresses" in API group "networking.k8s.io" in the namespace "shop"
        values: {user: worker, verb: create, plural: ingresses}

  - id: operators.task_timeout
    title: An Ansible task did not finish
    phrases:
      - '^task ".*" failed: \S+ did not finish within'
    values: &task
      - '^task "(?P<task>.+?)" failed: '
    passes: null
    meaning: The run reached its time limit, and was stopped in this task.
    remedy: >-
      Find what [[the task “{task}”||the task]] waits for. If it is only slow, raise
      `XPLANE_ANSIBLE_TIMEOUT` on the workers.
    examples:
      - error: 'task "Wait for the pods" failed: python did not finish within 900 s, and was stopped'
        values: {task: Wait for the pods}

  - id: operators.undefined_variable
    title: An Ansible task lacks a variable
    phrases:
      - '^task ".*" failed: .*''\w+'' is undefined'
    values:
      - '^task "(?P<task>.+?)" failed: '
      - '''(?P<variable>\w+)'' is undefined'
    meaning: The task uses a variable that neither the spec nor the role's defaults give.
    remedy: >-
      Add the field for [[`{variable}`||the variable]] to the spec, or give it a default in the
      role, since [[the task “{task}”||the task]] needs it. The field `spec.maxSize` becomes the
      variable `max_size`, unless the watches file has `snakeCaseParameters: false`.
    examples:
      - error: 'task "Size the cache" failed: Task failed: ''max_size'' is undefined'
        values: {task: Size the cache, variable: max_size}

  - id: operators.task
    title: An Ansible task failed
    rank: product
    phrases:
      - '^task ".*" failed: '
    values: *task
    passes: null
    meaning: The playbook or role stopped at this task. The operator runs it again, with backoff.
    remedy: >-
      Fix what [[the task “{task}”||the task]] reports, in the spec or else in the role. The
      worker's log has the run's whole output. For more detail, set the annotation
      `ansible.sdk.operatorframework.io/verbosity: "3"` on the resource.
    examples:
      - error: 'task "Check the size" failed: size must be at most 5'
        values: {task: Check the size}

  - id: operators.playbook
    title: Ansible could not run the playbook
    phrases:
      - '^Ansible stopped before the playbook''s end'
    meaning: Ansible ended outside any task, as it does for bad syntax or a missing collection.
    remedy: >-
      Correct the file that the error names, or install the missing role or collection in the
      operator's image. The worker's log has the run's whole output.
    examples:
      - error: >-
          Ansible stopped before the playbook's end: couldn't resolve module/action 'acme.cache.flush'

  - id: operators.release_taken
    title: The release's name is taken
    phrases:
      - '^a release named \S+ exists already'
    meaning: A release takes its resource's name, and another release in the namespace has it.
    remedy: >-
      Create the resource under another name. If the other release is left over, remove it with
      `helm uninstall`, which deletes its objects.
    examples:
      - error: a release named web exists already, of the chart blog

  - id: operators.release_busy
    title: Somebody is running helm on the release
    phrases:
      - '^revision \d+ is pending-\w+: somebody is running helm'
    passes: true
    meaning: A `helm` command that the operator did not start has left a revision pending.
    remedy: Wait for that command to end. If it was interrupted, the operator recovers by itself.
    examples:
      - error: 'revision 4 is pending-upgrade: somebody is running helm'

  - id: operators.object_taken
    title: An object of the chart exists already
    phrases:
      - '^(INSTALLATION|UPGRADE) FAILED.*cannot be imported into the current release'
      - '^cannot repair .*it belongs to another release'
    values:
      - '(?P<object>\w+ "[^"]+") in namespace'
    meaning: The chart renders an object that Helm did not make for this release.
    remedy: >-
      Give [[{object}||the object]] another name through the spec, or delete the existing one if it
      is left over. Deleting a Namespace, CRD or volume claim deletes what it holds.
    examples:
      - error: >-
          INSTALLATION FAILED: unable to continue with install: Service "web" in namespace "shop"
          exists and cannot be imported into the current release: invalid ownership metadata
        values: {object: 'Service "web"'}

  - id: operators.chart_values
    title: The chart refuses the spec
    phrases:
      - 'values don''t meet the specifications of the schema'
      - 'execution error at \(|YAML parse error on|\S+/templates/\S+:\d+:\d+:? executing'
    meaning: The resource's spec is the chart's values, and the chart cannot be rendered with them.
    remedy: >-
      Correct the value that the error names in the resource's `spec`. To try values, save the spec
      as a file and run `helm template CHART --values FILE`.
    examples:
      - error: 'UPGRADE FAILED: execution error at (web/templates/service.yaml:9:11): port is required'

  - id: operators.hook
    title: A hook of the chart failed
    rank: product
    phrases:
      - '^(INSTALLATION|UPGRADE) FAILED.*(failed (pre|post)-\w+|(pre|post)-\w+ hooks? failed)'
    passes: null
    meaning: Helm runs a chart's hooks around each install and upgrade, and waits for them.
    remedy: >-
      Read the log of the hook's Job or Pod in the resource's namespace, and fix what fails there.
      Then reconcile the resource, to try again at once.
    examples:
      - error: >-
          UPGRADE FAILED: pre-upgrade hooks failed: job migrate failed: BackoffLimitExceeded; rolled
          back to revision 2

  - id: operators.delete_hook
    title: A hook of the chart stops the uninstall
    rank: product
    phrases:
      - '^resource (Job|Pod)/\S+ not ready\. status: '
    passes: null
    meaning: Helm waits for a chart's `pre-delete` hooks before it uninstalls a release.
    remedy: >-
      Read the log of the hook's Job or Pod, and fix what fails there. To go on without the hook,
      run `helm uninstall NAME --no-hooks` with the resource's name and namespace.
    examples:
      - error: 'resource Job/shop/backup not ready. status: Failed, message: Job Failed. failed: 1/1'

  - id: operators.invalid_object
    title: The cluster refuses an object of the chart
    rank: product
    phrases:
      - '^(INSTALLATION FAILED|UPGRADE FAILED|cannot repair ).*" is invalid: '
    values:
      - '(?P<object>[\w.]+ "[^"]+") is invalid: (?:\[)?(?P<path>[\w.\[\]]+):'
      - 'rolled back to revision (?P<revision>\d+)'
    meaning: With this spec, the chart renders an object that the API server does not accept.
    remedy: >-
      Correct the value in the resource's `spec` from which the chart renders [[`{path}` of
      {object}||the field that the error names]]. If that field cannot be changed, restore its
      earlier value.[[ Meanwhile the release is back at revision {revision}.]]
    examples:
      - error: >-
          UPGRADE FAILED: cannot patch "web" with kind Service: Service "web" is invalid:
          spec.ports[0].port: Invalid value: 0: must be between 1 and 65535; rolled back to
          revision 1
        values: {object: 'Service "web"', path: 'spec.ports[0].port', revision: '1'}

  - id: operators.helm
    title: Helm could not apply the release
    rank: vague
    phrases:
      - '^(INSTALLATION|UPGRADE) FAILED'
      - '^uninstallation completed with \d+ error'
      - '^cannot repair \w+ '
    passes: null
    meaning: An install, upgrade, repair or uninstall failed. The operator tries again, with backoff.
    remedy: >-
      Fix what Helm's error names, in the resource's `spec` or in the cluster, and then reconcile.
      `helm history NAME`, with the resource's name and namespace, shows each attempt.
    examples:
      - error: 'INSTALLATION FAILED: unable to build kubernetes objects from release manifest'
