package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// serveRequests reconciles one object for each JSON request on standard input, and prints the result.
func serveRequests(mgr manager.Manager) {
	fmt.Println("started")
	requests, results := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct {
			client.ObjectKey
			APIVersion, Kind, Naming string
			Timeout                  float64
		}
		err := requests.Decode(&request)
		if errors.Is(err, io.EOF) {
			return
		}
		must(err)
		kind, events := schema.FromAPIVersionAndKind(request.APIVersion, request.Kind), &eventList{}
		var reconciler reconcile.Reconciler
		if kind.Kind == "Network" {
			timeout := time.Duration(request.Timeout * float64(time.Second))
			reconciler = networkReconciler(mgr, kind, events, request.Naming, timeout)
		} else {
			reconciler = configReconciler(mgr, kind, events)
		}
		result, err := reconciler.Reconcile(context.Background(), reconcile.Request{NamespacedName: request.ObjectKey})
		answer := map[string]any{"retry": result.Requeue, "after": result.RequeueAfter.Seconds(), "events": events}
		if err != nil {
			answer["error"] = err.Error()
		}
		must(results.Encode(answer))
	}
}

// eventList keeps the type, reason and message of each event of one reconcile.
type eventList [][3]string

func (l *eventList) Event(_ runtime.Object, e event.Event) {
	*l = append(*l, [3]string{string(e.Type), string(e.Reason), e.Message})
}

func (l *eventList) WithAnnotations(...string) event.Recorder { return l }

// liveClient reads from the API server, so that no reconcile sees a stale object.
type liveClient struct{ client.Client }

func newLiveClient(config *rest.Config, options client.Options) (client.Client, error) {
	options.Cache = nil
	live, err := client.New(config, options)
	return liveClient{live}, err
}

// Get fills in apiVersion and kind, as the cache does. The runtime relies on that.
func (c liveClient) Get(ctx context.Context, key client.ObjectKey, o client.Object, options ...client.GetOption) error {
	kind, err := c.GroupVersionKindFor(o)
	if err == nil {
		err = c.Client.Get(ctx, key, o, options...)
		o.GetObjectKind().SetGroupVersionKind(kind)
	}
	return err
}
