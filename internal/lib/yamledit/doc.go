// Package yamledit edits YAML and JSON without disturbing what was not edited. It knows nothing
// of Kubernetes.
//
// [Parse] a document, change its nodes in any way, and [Document.Print] it. The caller never says
// what it changed.
//
// # How it works
//
//  1. Scan (scan*.go). The YAML library parses the text, and so decides what it means. The scanner
//     then walks the tree and the text together. For each node it records an origin: the node's byte
//     range, its indentation, and a snapshot of its fields. Origins are found by the node's address,
//     so a node that is moved keeps its own.
//  2. Compare (markChanges). A node has changed if it has no origin, differs from its snapshot, or
//     holds a node that has changed.
//  3. Print (print*.go). An unchanged node is copied from the source, with its lines shifted
//     sideways if its depth is now another. A changed collection is printed entry by entry, so that
//     its unchanged entries are still copied. Only new and changed scalars and the punctuation around
//     them are written from scratch, in the [Layout] that the document mostly uses.
//  4. Verify. The result is parsed again. Unless it holds the same values as the nodes, and every
//     comment of the source, Print returns [ErrUnsupported].
//
// For example, a caller moves the key "timeout" and its value into a new mapping "deletion", and
// sets the value to 300:
//
//	spec:                           spec:
//	  name:   'a'                     name:   'a'
//	  # Drain slowly.                 deletion:
//	  timeout: 5m  # agreed             # Drain slowly.
//	                                    timeout: 300  # agreed
//
// The root and "spec" hold a change, so they are printed entry by entry. The entry "name" is copied,
// with its spaces and quotes. "deletion" has no origin, and is written. The key "timeout" and the
// comment above it are copied two columns to the right. 300 is written, and the rest of its line is copied.
//
// # Comments
//
// Comments are attached more simply than the YAML library does it. HeadComment, on a key or a
// list item, holds the comment and blank lines above it, each ending in "\n". LineComment, on a
// value, ends the value's line, or the line that opens it. FootComment, on a collection, holds
// the comment lines that are indented under its last entry.
//
// # Aliases
//
// An edit to an anchored node would reach every alias of it. [Expand] replaces aliases and merge keys
// by copies, and after the edits [Expansion.Fold] puts back those that still equal their anchor.
//
// # Terms
//
// An entry is a key with its value, or a list item. A block collection is one written with
// indentation, and a flow collection one written with {} or []. Inline nodes are all but block
// collections. A node's properties are its anchor and its tag.
package yamledit
