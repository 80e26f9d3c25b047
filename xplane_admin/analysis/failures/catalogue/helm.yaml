# Helm, as provider-helm runs it.
defaults:
  roles: [managed, claim, provider_config]
entries:
  - id: helm.operation_pending
    title: Release is stuck in an operation
    phrases:
      - 'another operation \(install/upgrade/rollback\) is in progress'
      - 'state is pending-(install|upgrade|rollback)'
    passes: null
    meaning: >-
      Helm marks a release as pending while it works, and an interrupted run leaves that mark
      behind.
    remedy: >-
      If no install is running, clear the pending revision in the target cluster: `helm rollback`,
      or delete its Secret `sh.helm.release.v1.NAME.vN`. With `spec.rollbackLimit` set, the provider
      does that by itself.
    examples:
      - error: >-
          update failed: failed to upgrade release: another operation (install/upgrade/rollback) is
          in progress

  - id: helm.no_deployed_release
    title: First install never succeeded
    phrases:
      - has no deployed releases
      - 'cannot re-?use a name that is still in use'
    meaning: A failed or half-removed release of this name is in the way.
    remedy: >-
      Remove the failed release from the target cluster with `helm uninstall`, so that the provider
      installs it afresh. That deletes the release's objects, with any volume claims among them.
      With `spec.rollbackLimit` set, the provider does that by itself.
    examples:
      - error: 'update failed: failed to upgrade release: "web" has no deployed releases'

  - id: helm.ownership
    title: Object belongs to another release
    phrases:
      - invalid ownership metadata
      - cannot be imported into the current release
      - contain a resource that already exists
    values:
      - '(?P<object>\w+ "[^"]+") in namespace'
    meaning: >-
      The chart renders an object that exists already, and that Helm did not make for this release.
    remedy: >-
      Switch the [[{object}||object]] off in the chart's values, or delete the existing one if it is
      left over. Deleting a Namespace, CRD or volume claim deletes what it holds. To have this
      release adopt it, set `spec.forProvider.takeOwnership: true` on a recent provider, or give it
      the label `app.kubernetes.io/managed-by: Helm` and the annotations `meta.helm.sh/release-name`
      and `meta.helm.sh/release-namespace`.
    examples:
      - error: >-
          create failed: failed to install release: ServiceAccount "web" in namespace "shop" exists
          and cannot be imported into the current release: invalid ownership metadata
        values:
          object: 'ServiceAccount "web"'

  - id: helm.chart_secret
    title: Chart's pull Secret cannot be read
    phrases:
      - '(username|password) missing in chart pull secret'
      - 'failed to get (repo pull|registry) secret'
      - secret must contain 'username'
      - 'chart pull secret ref|required in PullSecretRef'
    meaning: The Secret with the repository's credentials is missing, or lacks a key.
    remedy: >-
      Point `spec.forProvider.chart.pullSecretRef` at a Secret with the keys `username` and
      `password`, in the cluster where the provider runs. A cluster-scoped Release must give its
      `namespace`, and a namespaced one reads it from its own. {composed}
    examples:
      - error: >-
          create failed: failed to install release: failed to get repo pull secret: Secret "charts"
          not found

  - id: helm.chart_certificate
    title: Chart repository's TLS is refused
    phrases:
      - '(pull chart|login to registry).*(x509: |HTTP response to HTTPS|look like a TLS handshake)'
    meaning: The repository has no TLS, or a certificate from a CA that the provider does not know.
    remedy: >-
      Mount the repository's CA certificate in the pod of {provider} with a DeploymentRuntimeConfig,
      or set `spec.forProvider.insecureSkipTLSVerify: true`. For a registry without TLS, set
      `plainHTTP: true`. Old versions ignore these for OCI registries, so upgrade the provider if
      the error stays.
    examples:
      - error: >-
          create failed: failed to install release: failed to login to registry: Get
          "https://example.org/v2/": http: server gave HTTP response to HTTPS client

  - id: helm.chart_unreachable
    title: Chart repository does not answer
    phrases:
      - '(pull chart|login to registry).*(no such host|dial tcp|deadline exceeded|proxyconnect|too ?many ?requests|50[234] (Bad|Service|Gateway))'
    passes: null
    meaning: >-
      The provider's pod downloads the chart, and the repository is down, unreachable or limits it.
    remedy: >-
      Check the repository URL[[ (`{repository}`)]] in `spec.forProvider.chart`, and that DNS, the
      network and any proxy let the pod of {provider} reach it. Against a rate limit, sign in with
      `chart.pullSecretRef`, or use a mirror.
    examples:
      - error: >-
          create failed: failed to install release: failed to pull chart: dial tcp: lookup
          charts.example.org: no such host

  - id: helm.chart_login
    title: Chart repository refuses access
    phrases:
      - '(pull chart|login to registry|chart repository).*(\b40[13]\b|unauthorized|denied|authentication required|credential not found)'
    code: external_error
    meaning: >-
      The repository got no valid credentials, or has no such chart. Registries answer both alike.
    remedy: >-
      [[Check that `{repository}/{chart}` is the chart's path: `chart.repository` must not end in
      the chart's name. ||Check the chart's name and repository. ]]If the chart is private, point
      `spec.forProvider.chart.pullSecretRef` at a Secret with a valid `username` and `password`, and
      keep a cloud registry's token refreshed. If it is public and the login fails, upgrade
      {provider}. {composed}
    examples:
      - error: >-
          create failed: failed to pull chart: failed to fetch https://charts.example.org/index.yaml
          : 401 Unauthorized

  - id: helm.chart_missing
    title: Chart or version not found
    phrases:
      - 'chart "[^"]*" (version "[^"]*" |matching \S+ )?not found'
      - 'no chart (version|name) found'
      - 'pull chart.*(: not found|manifest unknown)'
      - could not locate a version matching
      - Unable to locate any tags
      - improper constraint
      - 'pull chart.*(\.tgz : 404|invalid tag)'
    unless: not a valid chart repository
    meaning: The repository has no chart of that name and version.
    remedy: >-
      Correct the name[[ (`{chart}`)]] and version[[ (`{chart_version}`)]] in
      `spec.forProvider.chart`. `helm search repo --versions` lists what the repository has.
      {composed}
    examples:
      - error: >-
          create failed: failed to pull chart: chart "web" version "9.9.9" not found in
          https://charts.example.org repository
      - error: >-
          create failed: failed to install release: failed to pull chart: failed to fetch
          https://example.org/web-9.tgz : 404 Not Found

  - id: helm.archive_name
    title: Chart's archive has another name
    phrases:
      - 'failed to load chart: stat \S+\.tgz: no such file'
    meaning: >-
      The provider pulled the chart, and looks for it as `NAME-VERSION.tgz`, which is not what the
      repository calls it.
    remedy: >-
      Write the `version` in `spec.forProvider.chart` exactly as the repository has it, with or
      without its `v`. Otherwise point `chart.url` at the archive, or upgrade {provider}. {composed}
    examples:
      - error: >-
          create failed: failed to load chart: stat /var/charts/web-1.0.0.tgz: no such file or
          directory

  - id: helm.cache
    title: Helm cannot write its cache
    phrases:
      - '(open|mkdir) \S*\.(cache|config)\S*: (no such file|permission denied|read-only)'
      - 'failed to create chart (content )?cache directory'
      - '(pull|load) chart.*(no space left|read-only file system)'
    requires: 'chart|helm'
    meaning: >-
      Helm keeps a repository's index under the home directory, which the provider's pod may not
      write to.
    remedy: >-
      Upgrade {provider}. Or mount an `emptyDir` volume in its DeploymentRuntimeConfig, and point
      `XDG_CACHE_HOME` at it.
    examples:
      - error: >-
          create failed: failed to pull chart: looks like "https://example.org" is not a valid chart
          repository or cannot be reached: open /.cache/helm/repository/a-index.yaml: no such file
          or directory
      - error: >-
          create failed: failed to install release: failed to create chart cache directory:
          read-only file system

  - id: helm.chart_digest
    title: Chart's digest does not fit
    phrases:
      - digest is only supported for OCI
      - conflicting digest input
    meaning: Only a chart in an OCI registry has a digest, and the Release may name only one.
    remedy: >-
      Remove `spec.forProvider.chart.digest`, or make it the digest that the chart's `oci://` URL
      has. {composed}
    examples:
      - error: >-
          create failed: failed to install release: digest is only supported for OCI registries

  - id: helm.not_a_chart
    title: Download is not a chart
    phrases:
      - 'Chart\.yaml file is missing'
      - 'load chart.*(gzipped archive|gzip: invalid header)'
      - minimum number of descriptors
      - library charts are not installable
    meaning: >-
      The URL gives a web page, a container image or a library, and no chart that can be installed.
    remedy: >-
      Point `spec.forProvider.chart` at a packaged application chart: `url` at the `.tgz` itself, or
      `repository` and `name` at a Helm repository. A Git repository does not work, and a private
      URL gives its login page without `pullSecretRef`. {composed}
    examples:
      - error: >-
          create failed: failed to install release: failed to load chart: gzip: invalid header

  - id: helm.chart_repository
    title: Chart cannot be fetched
    phrases:
      - 'failed to (pull|load) chart'
      - not a valid chart repository
      - failed to login to registry
      - 'chart\.(name|repository) must be specified'
      - 'expected 1 \.tgz chart file'
      - url not prefixed with oci
      - could not find protocol handler
      - 'release: failed to parse (URL|registry reference)'
    meaning: The provider cannot reach the chart's repository, or gets something that is no chart.
    remedy: >-
      Check the repository URL in `spec.forProvider.chart`. An OCI registry starts with `oci://` and
      leaves out the chart's name, and `url` must point at a `.tgz`. Check that the provider's pod
      can reach it and trusts its TLS certificate. {composed}
    examples:
      - error: >-
          create failed: failed to pull chart: looks like "https://example.org" is not a valid chart
          repository or cannot be reached

  - id: helm.values_syntax
    title: Values are malformed
    phrases:
      - failed parsing --set data
      - missing value for --set
      - source not set for value from
      - failed to unmarshal desired values
    meaning: >-
      An entry of `set` is incomplete or has Helm's special characters, or the values are no YAML.
    remedy: >-
      Give each entry of `spec.forProvider.set` a `value` that is not empty, or a `valueFrom`, and
      escape its commas with a backslash. Lists, maps and empty strings belong in `values`. What
      `valuesFrom` names must be valid YAML. {composed}
    examples:
      - error: 'observe failed: failed to compose values: missing value for --set'

  - id: helm.values_source
    title: Values cannot be read
    phrases:
      - 'failed to (compose values|get value from source|get data from (secret|configmap) ref|load patches)'
      - 'missing key "[^"]*" in values from source'
    values:
      - '(?P<missing>(?:Secret|ConfigMap)s? "[^"]+") not found'
      - 'missing key "(?P<key>[^"]+)"'
    meaning: A Secret, ConfigMap or key that the Release takes values from is missing or malformed.
    remedy: >-
      [[Create the {missing}||Add the key `{key}` to the Secret or ConfigMap||Check the Secret or
      ConfigMap and its key]], or correct the reference in `valuesFrom`, `set` or `patchesFrom`
      under `spec.forProvider`. {composed}
    examples:
      - error: >-
          observe failed: failed to compose values: failed to get value from source: ConfigMap "web"
          not found
        values:
          missing: 'ConfigMap "web"'
      - error: 'observe failed: missing key "values.yaml" in values from source'
        values:
          key: values.yaml

  - id: helm.patches
    title: Release's patch does not apply
    phrases:
      - error while running post render
      - failed to unmarshal patch
    meaning: >-
      A Kustomize patch from `patchesFrom` is malformed, or the chart renders nothing that it
      targets.
    remedy: >-
      Correct the patch that `spec.forProvider.patchesFrom` names. Its target must have the kind,
      name and namespace that `helm template` shows.
    examples:
      - error: >-
          create failed: failed to install release: error while running post render on files: failed
          to find unique target for patch

  - id: helm.values
    title: Chart refuses its values
    phrases:
      - values don't meet the specifications of the schema
      - '(execution|parse) error (at|in) \('
      - YAML parse error on
      - 'template: \S+/templates/'
      - error validating data
      - 'release manifest: (unable to decode|error parsing)'
    meaning: The chart's templates or schema fail with these values.
    remedy: >-
      Correct `spec.forProvider.values` at the key that the error names, and quote a number or
      boolean where a string is expected. `helm template` with the same chart version and values
      shows the error locally. If the values are right, use another version of the chart. {advice}
      {composed}
    examples:
      - error: >-
          create failed: failed to install release: execution error at (web/templates/a.yaml:3:4): a
          host is required
      - error: >-
          create failed: failed to install release: unable to build kubernetes objects from release
          manifest: unable to decode "": json: cannot unmarshal number into Go struct field of type
          string

  - id: helm.merge
    title: Helm cannot merge a list
    phrases:
      - The order in patch list
      - does not contain declared merge key
    meaning: A list in the old or the new manifest has an entry twice, or one without its key.
    remedy: >-
      Remove the duplicate or unnamed list entry, usually an environment variable, port or pull
      secret, from `spec.forProvider.values`. If the installed object has the duplicate, delete that
      object, so that Helm creates it again. {composed}
    examples:
      - error: >-
          update failed: failed to upgrade release: failed to create patch: map: map[] does not
          contain declared merge key: name

  - id: helm.history
    title: Release's history is out of step
    phrases:
      - 'release: no \w+ with the name "[^"]*" found'
      - 'release has no \d+ version'
      - is nil in observed helm release
      - 'release: release: already exists'
    meaning: >-
      What Helm has stored about the release does not fit the cluster, as after a failed upgrade.
    remedy: >-
      Look at `helm history` in the target cluster. Delete the object[[ `{named_object}`|| that the
      error names]], or roll back to the last deployed revision. If there is none, run `helm
      uninstall`, so that the provider installs it afresh. That deletes the release's objects, with
      any volume claims among them.
    examples:
      - error: 'update failed: failed to upgrade release: no ConfigMap with the name "web" found'

  - id: helm.uninstall_kind
    title: Release holds a kind that is gone
    phrases:
      - unable to build kubernetes objects for delete
    meaning: Helm cannot uninstall a release if the CRD of one of its objects has been removed.
    remedy: >-
      Install the missing CRD in the target cluster again, until the release is gone. Or delete the
      release's objects and its Secrets `sh.helm.release.v1.NAME.vN` by hand. A Usage keeps the
      order of deletion next time.
    examples:
      - error: >-
          delete failed: failed to uninstall release: unable to build kubernetes objects for delete:
          no matches for kind "Issuer" in version "example.org/v1"

  - id: helm.kube_version
    title: Chart needs another Kubernetes version
    phrases:
      - chart requires kubeVersion
    meaning: The chart does not support the target cluster's version.
    remedy: >-
      Set `spec.forProvider.chart.version` to a version of the chart that supports the cluster's
      Kubernetes version, or upgrade the cluster. {composed}
    examples:
      - error: >-
          create failed: failed to install release: chart requires kubeVersion: >=1.30 which is
          incompatible with Kubernetes v1.27.3

  - id: helm.removed_api
    title: Release holds a removed API
    phrases:
      - manifest contains removed kubernetes api
      - unable to build kubernetes objects from current release manifest
    meaning: The installed release has objects in an API version that the cluster has dropped.
    remedy: >-
      Rewrite the stored release in the target cluster with the Helm plug-in `mapkubeapis`, and use
      a chart version with current APIs.
    examples:
      - error: >-
          update failed: failed to upgrade release: current release manifest contains removed
          kubernetes api(s) for this kubernetes version

  - id: helm.chart_dependencies
    title: Chart lacks its dependencies
    phrases:
      - missing in charts/ directory
    meaning: The chart was packaged without the charts that it depends on.
    remedy: 'Run `helm dependency build`, then package and publish the chart again.'
    examples:
      - error: >-
          create failed: failed to install release: found in Chart.yaml, but missing in charts/
          directory: common

  - id: helm.never_up_to_date
    title: Release differs from its spec
    rank: vague
    kinds: [Release]
    phrases:
      - state is deployed
    passes: null
    meaning: >-
      The release is deployed, and the provider finds a difference from the spec. After an edit,
      that lasts until the upgrade.
    remedy: >-
      Reconcile the Release, since the provider may not look again until its next poll. If
      `status.atProvider.revision` keeps growing, no Helm upgrade removes the difference: write the
      chart's name and version in `spec.forProvider.chart` exactly as the chart has them, check that
      no second Release has this name, and upgrade {provider}. Otherwise check that
      `managementPolicies` allow updates.
    examples:
      - error: 'atProvider.state is deployed; releaseDescription: Upgrade complete'

  - id: helm.missing_crd
    title: Chart needs a CRD
    rank: product
    phrases:
      - '(install|upgrade) release.*no matches for kind'
    values:
      - 'no matches for kind "(?P<missing_kind>\w+)"'
    meaning: The chart renders a kind that the target cluster does not serve.
    remedy: >-
      Install the CRD of [[`{missing_kind}`||that kind]] in the target cluster first, from its own
      chart, or switch the object off in `spec.forProvider.values`. If this chart brings the CRD,
      turn on its value for that, and leave `skipCRDs` unset. {composed}
    examples:
      - error: >-
          create failed: failed to install release: no matches for kind "ServiceMonitor" in version
          "example.org/v1"
        values:
          missing_kind: ServiceMonitor

  - id: helm.hook
    title: Helm hook failed
    rank: product
    phrases:
      - 'failed (pre|post)-(install|upgrade|delete|rollback)'
      - '(pre|post)-(install|upgrade|delete|rollback) hooks? failed'
      - 'warning: Hook '
    values:
      - '(?P<hook>(?:pre|post)-(?:install|upgrade|delete|rollback))'
    meaning: One of the chart's hooks, usually a Job, did not succeed.
    remedy: >-
      Read the log of the Helm chart's[[ {hook}]] hook Job in the target cluster, fix what fails,
      and delete the Job if it is left over. The provider tries a failed release again only when its
      spec changes, or if `spec.rollbackLimit` is set.
    examples:
      - error: >-
          state is failed; releaseDescription: Release "web" failed: failed post-install: job
          failed: BackoffLimitExceeded
        values:
          hook: post-install

  - id: helm.wait
    title: Release did not become ready
    rank: product
    phrases:
      - '(install release|upgrade release|Release "[^"]*" failed|Upgrade "[^"]*" failed).*(timed out waiting|context deadline exceeded|not ready)'
    unless: uninstall release
    meaning: Helm waited for the chart's workloads, and they were not ready in time.
    remedy: >-
      Look at the release's pods in the target cluster for why they are not ready. If they are only
      slow, raise the timeout in `spec.forProvider.waitTimeout`. Set `spec.rollbackLimit`, so that
      the provider tries a failed release again.
    examples:
      - error: 'create failed: failed to install release: timed out waiting for the condition'

  - id: helm.uninstall_timeout
    title: Release's objects do not go
    rank: product
    phrases:
      - 'uninstall release.*(timed out waiting|deadline exceeded)'
    passes: null
    meaning: Helm has deleted the release's objects, and one of them is still terminating.
    remedy: >-
      Find the release's object that is still terminating in the target cluster. Repair the
      controller behind its finalizer, or remove that finalizer if the controller went with the
      release.
    examples:
      - error: >-
          delete failed: failed to uninstall release: uninstallation completed with 1 error(s):
          timed out waiting for the condition

  - id: helm.too_large
    title: Release is too large
    phrases:
      - 'Secret "sh\.helm\.release\S+ is invalid: data: Too long'
    meaning: Helm stores the whole chart and its output in one Secret, which holds 1 MiB.
    remedy: >-
      Make the chart smaller: leave files out with `.helmignore`, or install its CRDs from a chart
      of their own.
    examples:
      - error: >-
          create failed: Secret "sh.helm.release.v1.web.v1" is invalid: data: Too long: must have at
          most 1048576 bytes

  - id: helm.release_name
    title: Release name is not valid
    phrases:
      - release name is invalid
      - invalid release name
      - 'release name .* exceeds max length'
    meaning: >-
      The Helm release is named after the Release's external name, which defaults to the object's
      own name.
    remedy: >-
      Set the annotation `crossplane.io/external-name` to a name of at most 53 lower-case letters,
      digits and hyphens. {composed}
    examples:
      - error: >-
          observe failed: failed to get last helm release: releaseContent: Release name is invalid:
          Web_1

  - id: helm.connection_detail
    title: Connection detail is not the release's
    phrases:
      - object is not part of release
    meaning: A connection detail names an object that this release did not make.
    remedy: >-
      Correct the object in `spec.connectionDetails`, or set `skipPartOfReleaseCheck: true` on that
      entry. {composed}
    examples:
      - error: >-
          observe failed: cannot get connection details: object is not part of release: {Secret shop
          web}

  - id: helm.uninstall
    title: Release cannot be uninstalled
    rank: vague
    phrases:
      - failed to uninstall release
      - 'state is uninstall(ing|ed)'
    meaning: Helm could not delete one of the release's objects.
    remedy: >-
      Run `helm uninstall --debug` against the target cluster to see which object stays, and delete
      that. If the release may stay, orphan it: {orphan}.
    examples:
      - error: 'delete failed: failed to uninstall release: failed to delete release: web'
      - error: atProvider.state is uninstalling

  - id: helm.failed
    title: Release failed
    rank: vague
    kinds: [Release]
    phrases:
      - state is failed
    meaning: Helm's last install or upgrade failed.
    remedy: >-
      Fix what `status.atProvider.releaseDescription` reports. `helm history` in the target cluster
      says more. The provider tries a failed release again only when its spec changes, or if
      `spec.rollbackLimit` is set.
    examples:
      - error: 'state is failed; releaseDescription: Upgrade "web" failed: the moon is full'
