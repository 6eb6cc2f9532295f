package workspace

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// hintSet finds any of some words in one pass. Searching for each in turn takes longer than reading the file.
type hintSet struct {
	words [][]byte
	// opens is by the hash of a word's first four bytes.
	opens [1 << 16]bool
	// hasShort is set if a word has fewer.
	hasShort bool
}

func newHintSet(words []string) *hintSet {
	s := &hintSet{}
	for _, word := range words {
		if len(word) < 4 {
			s.hasShort = true
			continue
		}
		s.words = append(s.words, []byte(word))
		s.opens[hash([]byte(word))] = true
	}
	return s
}

// hash is Fibonacci hashing of the first four bytes.
func hash(text []byte) uint16 { return uint16(binary.LittleEndian.Uint32(text) * 0x9e3779b1 >> 16) }

// mayBeIn is true if one of the words is in a text, and always if one is short.
func (s *hintSet) mayBeIn(text []byte) bool {
	for i := range len(text) - 3 {
		if s.opens[hash(text[i:i+4])] && s.opensWithWord(text[i:]) {
			return true
		}
	}
	return s.hasShort
}

func (s *hintSet) opensWithWord(text []byte) bool {
	return slices.ContainsFunc(s.words, func(word []byte) bool { return bytes.HasPrefix(text, word) })
}
