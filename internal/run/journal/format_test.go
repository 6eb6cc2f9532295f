package journal

import (
	"bytes"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestALongTextIsReadBackAsItWas(t *testing.T) {
	dir := t.TempDir()
	want := &journal{Version: formatVersion, Files: []entry{
		{Path: filepath.Join(dir, "long.yaml"), Was: digest("a"), Text: strings.Repeat("€\"\n\\<", pieceSize), Group: 1},
		{Path: filepath.Join(dir, "empty.yaml"), Group: 2},
	}}
	var data bytes.Buffer
	path := filepath.Join(dir, "journal")
	if err := want.encode(&data, path); err != nil {
		t.Fatal(err)
	}
	if got, err := decode(path, data.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the journal changed, with the error %v", err)
	}
}
