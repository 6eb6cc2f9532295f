package yamledit_test

import (
	"fmt"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// This is the example in the package comment.
func Example() {
	doc, err := yamledit.Parse(`spec:
  name:   'a'
  # Drain slowly.
  timeout: 5m  # agreed
`, yamledit.Layout{})
	if err != nil {
		fmt.Println(err)
		return
	}
	spec := yamledit.Get(doc.Root, "spec")
	key, value := spec.Content[2], spec.Content[3]
	yamledit.SetInt(value, 300)
	spec.Content[2], spec.Content[3] = yamledit.String("deletion"), yamledit.Mapping(key, value)

	text, _, err := doc.Print()
	fmt.Print(text, err)
	// Output:
	// spec:
	//   name:   'a'
	//   deletion:
	//     # Drain slowly.
	//     timeout: 300  # agreed
	// <nil>
}
