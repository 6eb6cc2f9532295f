package server

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-migrate/capi-migrate/internal/command/kube"
)

// Errors about a kind.
var (
	ErrForeign   = errors.New("the kind is neither Cluster API's nor a provider's")
	ErrNotServed = errors.New("the cluster does not serve")
)

// RefusedError is a definite no, from the API server or from one of Cluster API's reconcilers.
// Any other error leaves the outcome unknown.
type RefusedError struct{ Cause error }

func (e *RefusedError) Error() string { return e.Cause.Error() }

func (e *RefusedError) Unwrap() error { return e.Cause }

// IsRefused reports whether an error is a [RefusedError].
func IsRefused(err error) bool { return errors.As(err, new(*RefusedError)) }

// IsConflict reports whether a server-side apply would take a field from another manager.
func IsConflict(err error) bool {
	return apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
}

// IsDeniedBy reports whether an admission webhook whose name has that ending said no.
func IsDeniedBy(err error, webhook string) bool { return says(err, webhook+`" denied the request`) }

// isRefusal has to read the message where the status code of a refusal is that of a fault.
func isRefusal(err error) bool {
	switch {
	case err == nil, kube.IsUnauthorized(err), kube.IsWebhookDown(err), says(err, "does not support dry run"):
		return false
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err), IsConflict(err):
		return true
	}
	return says(err, "failed to create typed patch object")
}

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }
