package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xp "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// network is a Network of either scope.
type network interface {
	resource.Managed
	settings() *Settings
	report(Observation)
}

// connector records the use of a Network's ProviderConfig, and reads that config's token.
type connector struct {
	kube       client.Client
	endpoint   string
	assignsIDs bool
}

func (c connector) Connect(ctx context.Context, n network) (managed.TypedExternalClient[network], error) {
	var (
		config interface {
			client.Object
			base() *ConfigBase
		}
		key client.ObjectKey
		err error
	)
	switch n := n.(type) {
	case *ClusterNetwork:
		err = resource.NewLegacyProviderConfigUsageTracker(c.kube, &LegacyUsage{}).Track(ctx, n)
		config, key.Name = &LegacyConfig{}, n.Spec.ProviderConfigReference.Name
	case *Network:
		err = resource.NewProviderConfigUsageTracker(c.kube, &Usage{}).Track(ctx, n)
		config, key.Name = &ClusterConfig{}, n.Spec.ProviderConfigReference.Name
		if n.Spec.ProviderConfigReference.Kind == "ProviderConfig" {
			config, key.Namespace = &Config{}, n.Namespace
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot track ProviderConfig usage: %w", err)
	}
	if err := c.kube.Get(ctx, key, config); err != nil {
		return nil, fmt.Errorf("cannot get ProviderConfig: %w", err)
	}
	credentials := config.base().Spec.Credentials
	if key.Namespace != "" && credentials.SecretRef != nil {
		credentials.SecretRef.Namespace = key.Namespace
	}
	token, err := resource.CommonCredentialExtractor(ctx, credentials.Source, c.kube, credentials.CommonCredentialSelectors)
	if err != nil {
		return nil, fmt.Errorf("cannot get credentials: %w", err)
	}
	s := session{connector: c, token: string(token), of: n}
	_, err = s.call(ctx, "connect", nil)
	return s, err
}

// session calls the external system (support/external.py) during one reconcile.
type session struct {
	connector
	token string
	of    network
}

type reply struct {
	Error      string
	ID         string
	Connection map[string]string
	Resource   *struct {
		Settings
		State string
	}
}

func (r reply) details() managed.ConnectionDetails {
	details := managed.ConnectionDetails{}
	for key, value := range r.Connection {
		details[key] = []byte(value)
	}
	return details
}

// The default transport would follow HTTP_PROXY.
var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 20}}

func (s session) call(ctx context.Context, verb string, settings *Settings) (answer reply, err error) {
	id := meta.GetExternalName(s.of)
	if verb == "create" && s.assignsIDs {
		id = ""
	}
	body, err := json.Marshal(map[string]any{
		"verb": verb, "namespace": s.of.GetNamespace(), "name": s.of.GetName(),
		"id": id, "token": s.token, "parameters": settings,
	})
	must(err)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	must(err)
	response, err := httpClient.Do(request)
	if err != nil {
		return answer, errors.Unwrap(err) // without the address, which differs in each run
	}
	defer response.Body.Close()
	if err = json.NewDecoder(response.Body).Decode(&answer); err == nil && answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer, err
}

func (s session) Observe(ctx context.Context, n network) (seen managed.ExternalObservation, err error) {
	if meta.GetExternalName(n) == "" {
		return seen, nil
	}
	answer, err := s.call(ctx, "observe", nil)
	if err != nil || answer.Resource == nil {
		return seen, err
	}
	want, have := n.settings(), answer.Resource
	n.report(Observation{ID: answer.ID, Size: have.Size, Tier: have.Tier, State: have.State})
	switch have.State {
	case "available":
		n.SetConditions(xp.Available())
	case "creating":
		n.SetConditions(xp.Creating())
	case "deleting":
		n.SetConditions(xp.Deleting())
	default:
		n.SetConditions(xp.Unavailable().WithMessage("the network is " + have.State))
	}
	// The runtime would save this change along with its finalizer, whatever the policies say.
	policies := managed.NewManagementPoliciesResolver(true, n.GetManagementPolicies())
	if want.Tier == nil && policies.ShouldLateInitialize() {
		want.Tier, seen.ResourceLateInitialized = have.Tier, true
	}
	seen.ResourceExists, seen.ConnectionDetails = true, answer.details()
	seen.ResourceUpToDate = isMet(want.Size, have.Size) && isMet(want.Tier, have.Tier) &&
		isMet(want.ParentID, have.ParentID) && (len(want.PeerIDs) == 0 || slices.Equal(want.PeerIDs, have.PeerIDs))
	return seen, nil
}

func isMet[T comparable](want, have *T) bool {
	return want == nil || (have != nil && *want == *have)
}

func (s session) Create(ctx context.Context, n network) (managed.ExternalCreation, error) {
	answer, err := s.call(ctx, "create", n.settings())
	if err == nil {
		meta.SetExternalName(n, answer.ID)
	}
	return managed.ExternalCreation{ConnectionDetails: answer.details()}, err
}

func (s session) Update(ctx context.Context, n network) (managed.ExternalUpdate, error) {
	answer, err := s.call(ctx, "update", n.settings())
	return managed.ExternalUpdate{ConnectionDetails: answer.details()}, err
}

func (s session) Delete(ctx context.Context, _ network) (managed.ExternalDelete, error) {
	_, err := s.call(ctx, "delete", nil)
	return managed.ExternalDelete{}, err
}

func (s session) Disconnect(ctx context.Context) error {
	_, err := s.call(ctx, "disconnect", nil)
	return err
}
