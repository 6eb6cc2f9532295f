package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// crdPaths is the value of --crds.
type crdPaths []string

func (c *crdPaths) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(c), "crds", nil,
		"also convert the providers' kinds whose CRDs are in this file or folder at `PATH` (repeatable)")
}

func (c crdPaths) migrations() (*rules.Set, error) {
	set, err := providers.Load(c...)
	if err != nil {
		return nil, fmt.Errorf("--crds: %w", err)
	}
	return set, nil
}
