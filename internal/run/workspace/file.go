package workspace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// File is a text file, as it was read and as it will be written.
type File struct {
	// Name is the path to show: below the path that the user gave, with forward slashes.
	Name string
	// Path is absolute, with links resolved. It is empty for text that came from no file.
	Path string
	// Original is the text on disk, in UTF-8 and without a byte order mark. Text replaces it.
	Original, Text string
	// New is set for a file that does not exist yet.
	New bool

	// encoding is nil for plain UTF-8.
	encoding encoding.Encoding
}

var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xef\xbb\xbf", unicode.UTF8BOM},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
}

// decode returns data in UTF-8, and the encoding that its byte order mark named.
func decode(data []byte) ([]byte, encoding.Encoding, error) {
	for _, bom := range byteOrderMarks {
		if !bytes.HasPrefix(data, []byte(bom.mark)) {
			continue
		}
		text, err := bom.encoding.NewDecoder().Bytes(data)
		if err != nil {
			return nil, nil, err
		}
		// Decoding turns invalid bytes into U+FFFD, which must not be written back. Adding a byte that is
		// not UTF-8 makes the parser refuse the file.
		again, err := bom.encoding.NewEncoder().Bytes(text)
		if err != nil || len(text) > 0 && !bytes.Equal(again, data) {
			return append(text, 0xff), bom.encoding, nil //nolint:nilerr // reported as a parse error
		}
		return text, bom.encoding, nil
	}
	return data, nil, nil
}

func newFile(name, path string, data []byte) (*File, error) {
	text, enc, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{Name: name, Path: path, Original: string(text), encoding: enc}
	f.Text = f.Original
	return f, nil
}

// Changed reports whether the file has to be written.
func (f *File) Changed() bool { return f.New || f.Text != f.Original }

// Encode returns text as this file stores it.
func (f *File) Encode(text string) (string, error) {
	if f.encoding == nil {
		return text, nil
	}
	return f.encoding.NewEncoder().String(text)
}

// HasExtension reports whether the file's name ends in one of the extensions, in any case.
func HasExtension(name string, extensions ...string) bool {
	return slices.ContainsFunc(extensions, func(extension string) bool {
		return strings.EqualFold(name[max(len(name)-len(extension), 0):], extension)
	})
}
