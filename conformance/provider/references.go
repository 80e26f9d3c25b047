package main

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reference"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The errors start with the Go path of the field, as those of generated resolvers do.
const (
	parentFailed = "mg.Spec.ForProvider.ParentID: %w"
	peersFailed  = "mg.Spec.ForProvider.PeerIDs: %w"
)

// ResolveReferences fills in parentId and peerIds from other cluster-scoped Networks.
func (n *ClusterNetwork) ResolveReferences(ctx context.Context, kube client.Reader) error {
	resolver, p := reference.NewAPIResolver(kube, n), &n.Spec.ForProvider
	to := func() reference.To {
		return reference.To{Managed: &ClusterNetwork{}, List: &NetworkList[ClusterNetwork]{}}
	}
	parent, err := resolver.Resolve(ctx, reference.ResolutionRequest{
		CurrentValue: reference.FromPtrValue(p.ParentID), Reference: p.ParentIDRef,
		Selector: p.ParentIDSelector, To: to(), Extract: reference.ExternalName(),
	})
	if err != nil {
		return fmt.Errorf(parentFailed, err)
	}
	p.ParentID, p.ParentIDRef = reference.ToPtrValue(parent.ResolvedValue), parent.ResolvedReference
	peers, err := resolver.ResolveMultiple(ctx, reference.MultiResolutionRequest{
		CurrentValues: p.PeerIDs, References: p.PeerIDRefs,
		Selector: p.PeerIDSelector, To: to(), Extract: reference.ExternalName(),
	})
	if err != nil {
		return fmt.Errorf(peersFailed, err)
	}
	p.PeerIDs, p.PeerIDRefs = peers.ResolvedValues, peers.ResolvedReferences
	return nil
}

// ResolveReferences fills in parentId and peerIds from other namespaced Networks.
func (n *Network) ResolveReferences(ctx context.Context, kube client.Reader) error {
	resolver, p := reference.NewAPINamespacedResolver(kube, n), &n.Spec.ForProvider
	to := func() reference.To {
		return reference.To{Managed: &Network{}, List: &NetworkList[Network]{}}
	}
	parent, err := resolver.Resolve(ctx, reference.NamespacedResolutionRequest{
		CurrentValue: reference.FromPtrValue(p.ParentID), Reference: p.ParentIDRef,
		Selector: p.ParentIDSelector, To: to(), Extract: reference.ExternalName(),
	})
	if err != nil {
		return fmt.Errorf(parentFailed, err)
	}
	p.ParentID, p.ParentIDRef = reference.ToPtrValue(parent.ResolvedValue), parent.ResolvedReference
	peers, err := resolver.ResolveMultiple(ctx, reference.MultiNamespacedResolutionRequest{
		CurrentValues: p.PeerIDs, References: p.PeerIDRefs,
		Selector: p.PeerIDSelector, To: to(), Extract: reference.ExternalName(),
	})
	if err != nil {
		return fmt.Errorf(peersFailed, err)
	}
	p.PeerIDs, p.PeerIDRefs = peers.ResolvedValues, peers.ResolvedReferences
	return nil
}
