package main

import (
	"encoding/json"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xp "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The Go types of the kinds in crds.py. A real provider generates these methods.

var (
	clusterGroup           = schema.GroupVersion{Group: "net.reference.example.org", Version: "v1alpha1"}
	clusterConfigsGroup    = schema.GroupVersion{Group: "reference.example.org", Version: "v1alpha1"}
	namespacedGroup        = schema.GroupVersion{Group: "net.reference.m.example.org", Version: "v1alpha1"}
	namespacedConfigsGroup = schema.GroupVersion{Group: "reference.m.example.org", Version: "v1alpha1"}
)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	must(corev1.AddToScheme(s))
	add := func(group schema.GroupVersion, kind string, one, list runtime.Object) {
		s.AddKnownTypeWithName(group.WithKind(kind), one)
		s.AddKnownTypeWithName(group.WithKind(kind+"List"), list)
		metav1.AddToGroupVersion(s, group)
	}
	add(clusterGroup, "Network", &ClusterNetwork{}, &NetworkList[ClusterNetwork]{})
	add(clusterConfigsGroup, "ProviderConfig", &LegacyConfig{}, &List[LegacyConfig]{})
	add(clusterConfigsGroup, "ProviderConfigUsage", &LegacyUsage{}, &UsageList[LegacyUsage]{})
	add(namespacedGroup, "Network", &Network{}, &NetworkList[Network]{})
	add(namespacedConfigsGroup, "ProviderConfig", &Config{}, &List[Config]{})
	add(namespacedConfigsGroup, "ClusterProviderConfig", &ClusterConfig{}, &List[ClusterConfig]{})
	add(namespacedConfigsGroup, "ProviderConfigUsage", &Usage{}, &UsageList[Usage]{})
	return s
}

// clone makes a deep copy. Every type here survives a trip through JSON.
func clone[T any](in *T) *T {
	text, err := json.Marshal(in)
	must(err)
	out := new(T)
	must(json.Unmarshal(text, out))
	return out
}

// Settings are what the external system is asked for.
type Settings struct {
	Size     *int64   `json:"size,omitempty"`
	Tier     *string  `json:"tier,omitempty"`
	ParentID *string  `json:"parentId,omitempty"`
	PeerIDs  []string `json:"peerIds,omitempty"`
}

// Parameters are spec.forProvider. Each scope has its own types of reference and selector.
type Parameters[Ref, Selector any] struct {
	Settings         `json:",inline"`
	ParentIDRef      *Ref      `json:"parentIdRef,omitempty"`
	ParentIDSelector *Selector `json:"parentIdSelector,omitempty"`
	PeerIDRefs       []Ref     `json:"peerIdRefs,omitempty"`
	PeerIDSelector   *Selector `json:"peerIdSelector,omitempty"`
}

// Observation is status.atProvider.
type Observation struct {
	ID    string  `json:"id,omitempty"`
	Size  *int64  `json:"size,omitempty"`
	Tier  *string `json:"tier,omitempty"`
	State string  `json:"state,omitempty"`
}

// NetworkBase is what the Networks of both scopes share.
type NetworkBase struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Status            struct {
		xp.ManagedResourceStatus `json:",inline"`
		AtProvider               Observation `json:"atProvider,omitempty"`
	} `json:"status,omitempty"`
}

func (n *NetworkBase) GetCondition(t xp.ConditionType) xp.Condition { return n.Status.GetCondition(t) }
func (n *NetworkBase) SetConditions(c ...xp.Condition)              { n.Status.SetConditions(c...) }
func (n *NetworkBase) GetLastHandledReconcileAt() string            { return n.Status.LastHandledReconcileAt }
func (n *NetworkBase) SetLastHandledReconcileAt(t string)           { n.Status.LastHandledReconcileAt = t }
func (n *NetworkBase) report(seen Observation)                      { n.Status.AtProvider = seen }

// ClusterNetwork is the cluster-scoped Network, in the shape of Crossplane v1.
type ClusterNetwork struct {
	NetworkBase `json:",inline"`
	Spec        struct {
		xp.ClusterManagedResourceSpec `json:",inline"`
		ForProvider                   Parameters[xp.Reference, xp.Selector] `json:"forProvider"`
	} `json:"spec"`
}

func (n *ClusterNetwork) DeepCopyObject() runtime.Object        { return clone(n) }
func (n *ClusterNetwork) settings() *Settings                   { return &n.Spec.ForProvider.Settings }
func (n *ClusterNetwork) GetDeletionPolicy() xp.DeletionPolicy  { return n.Spec.DeletionPolicy }
func (n *ClusterNetwork) SetDeletionPolicy(p xp.DeletionPolicy) { n.Spec.DeletionPolicy = p }
func (n *ClusterNetwork) GetManagementPolicies() xp.ManagementPolicies {
	return n.Spec.ManagementPolicies
}
func (n *ClusterNetwork) SetManagementPolicies(p xp.ManagementPolicies) {
	n.Spec.ManagementPolicies = p
}
func (n *ClusterNetwork) GetProviderConfigReference() *xp.Reference {
	return n.Spec.ProviderConfigReference
}
func (n *ClusterNetwork) SetProviderConfigReference(r *xp.Reference) {
	n.Spec.ProviderConfigReference = r
}
func (n *ClusterNetwork) GetWriteConnectionSecretToReference() *xp.SecretReference {
	return n.Spec.WriteConnectionSecretToReference
}
func (n *ClusterNetwork) SetWriteConnectionSecretToReference(r *xp.SecretReference) {
	n.Spec.WriteConnectionSecretToReference = r
}

// Network is the namespaced Network, in the shape of Crossplane v2.
type Network struct {
	NetworkBase `json:",inline"`
	Spec        struct {
		xp.ManagedResourceSpec `json:",inline"`
		ForProvider            Parameters[xp.NamespacedReference, xp.NamespacedSelector] `json:"forProvider"`
	} `json:"spec"`
}

func (n *Network) DeepCopyObject() runtime.Object                { return clone(n) }
func (n *Network) settings() *Settings                           { return &n.Spec.ForProvider.Settings }
func (n *Network) GetManagementPolicies() xp.ManagementPolicies  { return n.Spec.ManagementPolicies }
func (n *Network) SetManagementPolicies(p xp.ManagementPolicies) { n.Spec.ManagementPolicies = p }
func (n *Network) GetProviderConfigReference() *xp.ProviderConfigReference {
	return n.Spec.ProviderConfigReference
}
func (n *Network) SetProviderConfigReference(r *xp.ProviderConfigReference) {
	n.Spec.ProviderConfigReference = r
}
func (n *Network) GetWriteConnectionSecretToReference() *xp.LocalSecretReference {
	return n.Spec.WriteConnectionSecretToReference
}
func (n *Network) SetWriteConnectionSecretToReference(r *xp.LocalSecretReference) {
	n.Spec.WriteConnectionSecretToReference = r
}

// The runtime picks its behaviour by these interfaces, and would not say if one were missed.
var (
	_ resource.LegacyManaged             = &ClusterNetwork{}
	_ resource.ModernManaged             = &Network{}
	_ resource.LegacyProviderConfigUsage = &LegacyUsage{}
	_ resource.TypedProviderConfigUsage  = &Usage{}
)

// ConfigBase is what the three kinds of ProviderConfig share.
type ConfigBase struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              struct {
		Credentials struct {
			Source                       xp.CredentialsSource `json:"source"`
			xp.CommonCredentialSelectors `json:",inline"`
		} `json:"credentials"`
	} `json:"spec"`
	Status xp.ProviderConfigStatus `json:"status,omitempty"`
}

func (c *ConfigBase) GetCondition(t xp.ConditionType) xp.Condition { return c.Status.GetCondition(t) }
func (c *ConfigBase) SetConditions(all ...xp.Condition)            { c.Status.SetConditions(all...) }
func (c *ConfigBase) GetUsers() int64                              { return c.Status.Users }
func (c *ConfigBase) SetUsers(users int64)                         { c.Status.Users = users }
func (c *ConfigBase) base() *ConfigBase                            { return c }

// A scheme needs a Go type of its own for each kind.
type (
	LegacyConfig  struct{ ConfigBase }
	Config        struct{ ConfigBase }
	ClusterConfig struct{ ConfigBase }
)

func (c *LegacyConfig) DeepCopyObject() runtime.Object  { return clone(c) }
func (c *Config) DeepCopyObject() runtime.Object        { return clone(c) }
func (c *ClusterConfig) DeepCopyObject() runtime.Object { return clone(c) }

// UsageOf is a ProviderConfigUsage. Each scope has its own type of reference to a config.
type UsageOf[Ref any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Config            Ref               `json:"providerConfigRef"`
	Resource          xp.TypedReference `json:"resourceRef"`
}

func (u *UsageOf[Ref]) GetProviderConfigReference() Ref          { return u.Config }
func (u *UsageOf[Ref]) SetProviderConfigReference(r Ref)         { u.Config = r }
func (u *UsageOf[Ref]) GetResourceReference() xp.TypedReference  { return u.Resource }
func (u *UsageOf[Ref]) SetResourceReference(r xp.TypedReference) { u.Resource = r }

type (
	LegacyUsage struct{ UsageOf[xp.Reference] }
	Usage       struct {
		UsageOf[xp.ProviderConfigReference]
	}
)

func (u *LegacyUsage) DeepCopyObject() runtime.Object { return clone(u) }
func (u *Usage) DeepCopyObject() runtime.Object       { return clone(u) }

// List is the list type of any kind.
type List[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []T `json:"items"`
}

type (
	NetworkList[T any] struct{ List[T] }
	UsageList[T any]   struct{ List[T] }
)

func (l *List[T]) DeepCopyObject() runtime.Object        { return clone(l) }
func (l *NetworkList[T]) DeepCopyObject() runtime.Object { return clone(l) }
func (l *UsageList[T]) DeepCopyObject() runtime.Object   { return clone(l) }

func (l *NetworkList[T]) GetItems() []resource.Managed {
	return itemsAs[resource.Managed](l.Items)
}

func (l *UsageList[T]) GetItems() []resource.ProviderConfigUsage {
	return itemsAs[resource.ProviderConfigUsage](l.Items)
}

func itemsAs[Interface, T any](items []T) []Interface {
	all := make([]Interface, len(items))
	for i := range items {
		all[i] = any(&items[i]).(Interface)
	}
	return all
}
