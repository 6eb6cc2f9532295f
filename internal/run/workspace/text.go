package workspace

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
)

var errNoByteOrderMark = errors.New("UTF-16 without a byte order mark")

const (
	// firstRead is enough for most files, which then take no call to learn their size.
	firstRead = 64 << 10
	// sniffed is how much of a file tells whether it is text. Git looks at as much.
	sniffed = 8000
)

// readText is [readFile] for a file that the walk saw to be regular. It returns nothing for a binary
// file, unless that is named as one to edit: the parser says what is wrong with that.
func readText(path string, buffer *bytes.Buffer, isEditable bool) ([]byte, error) {
	// With O_NONBLOCK, package os does not try to set that mode and then take it back.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	buffer.Reset()
	buffer.Grow(firstRead)
	data := buffer.AvailableBuffer()[:firstRead]
	length, err := io.ReadFull(file, data)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	switch head := data[:min(length, sniffed)]; {
	case bytes.IndexByte(head, 0) < 0 || hasByteOrderMark(head):
	case isUTF16(head):
		return nil, errNoByteOrderMark
	case !isEditable:
		return nil, nil
	}
	if length == firstRead {
		return readFile(path, buffer)
	}
	return data[:length], nil
}

func hasByteOrderMark(data []byte) bool {
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(data, []byte(bom.mark)) {
			return true
		}
	}
	return false
}

// isUTF16 reports whether a text opens with some ASCII characters of two bytes each.
func isUTF16(data []byte) bool {
	const characters = 8
	if len(data) < 2*characters {
		return false
	}
	for i := 0; i < 2*characters; i += 2 {
		if c := data[i] | data[i+1]; data[i] != 0 && data[i+1] != 0 || c < '\t' || c > '~' {
			return false
		}
	}
	return true
}
