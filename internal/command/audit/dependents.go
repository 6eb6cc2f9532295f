package audit

import (
	"context"
	"encoding/base64"
	"fmt"

	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/helm"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
)

// scanDependents reads the metadata of the Secrets and ConfigMaps that Cluster API's objects own.
func (s *scanner) scanDependents(ctx context.Context) {
	for _, dependent := range []struct{ kind, plural, labels, fields string }{
		{kind: "ConfigMap", plural: "configmaps"},
		// Even metadata can hold a Secret's data, in kubectl's last-applied annotation, so ask only for
		// the Secrets of Clusters and of ClusterResourceSets.
		{kind: "Secret", plural: "secrets", labels: capi.ClusterLabel},
		{kind: "Secret", plural: "secrets", fields: "type=" + string(addonsv1.ClusterResourceSetSecretType)},
	} {
		if dependent.kind == "Secret" && s.SkipSecrets {
			continue
		}
		listing := kube.Listing{
			Resource: resourceOf("", "v1", dependent.plural, s.Namespace), MetadataOnly: true,
			LabelSelector: dependent.labels, FieldSelector: dependent.fields,
		}
		err := s.client.List(ctx, listing, func(raw capi.Object, _ int) {
			raw["apiVersion"], raw["kind"] = "v1", dependent.kind
			if o := fleet.ObjectOf(raw); hasClusterAPIOwner(o) {
				s.record(raw, o)
			}
		})
		if err != nil {
			s.couldNot(ctx, "read the ownerReferences of", dependent.kind, err)
		}
	}
}

// helmRecord stands for a kind in what could not be checked.
const helmRecord = "Helm's release records"

// scanHelmRecords reads the releases from Secrets and from ConfigMaps, where Helm's two drivers keep them.
func (s *scanner) scanHelmRecords(ctx context.Context) {
	s.helm.Complete = s.Namespace == ""
	check := func(err error) {
		if err != nil {
			s.helm.Complete = false
			s.couldNot(ctx, "read", helmRecord, err)
		}
	}
	add := func(holder capi.Object, record string) {
		if err := s.helm.Add(record); err != nil {
			check(fmt.Errorf("%s/%s: %w", holder.Namespace(), holder.Name(), err))
		}
	}
	listing := kube.Listing{Resource: resourceOf("", "v1", "secrets", s.Namespace), LabelSelector: helm.Selector}
	check(s.client.ListHelmSecrets(ctx, listing, func(secret capi.Object, _ int) {
		record, _ := base64.StdEncoding.DecodeString(secret.Text("data", "release")) // the server encoded it
		add(secret, string(record))
	}))
	listing.Resource = resourceOf("", "v1", "configmaps", s.Namespace)
	check(s.client.List(ctx, listing, func(configMap capi.Object, _ int) {
		add(configMap, configMap.Text("data", "release"))
	}))
}
