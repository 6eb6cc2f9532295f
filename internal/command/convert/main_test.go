package convert_test

import (
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/source/helm"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}
