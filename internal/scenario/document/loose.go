package document

import (
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// Loose reads a value from outside a TOML file, where text needs no quotes
// and, if a list is wanted, a list needs no brackets.
func Loose(at remark.Place, text string, wantList bool) *Node {
	text = strings.TrimSpace(text)
	var faults remark.List
	if root := Parse(at.Source, "value = "+text, &faults); faults.Err() == nil && len(root.Children) == 1 {
		root.relocate(at)
		return root.Children[0]
	}
	inner, opened := strings.CutPrefix(text, "[")
	inner, closed := strings.CutSuffix(inner, "]")
	if bracketed := opened && closed; !bracketed && !wantList {
		return &Node{At: at, Scalar: text, Text: text}
	}
	list := &Node{At: at}
	for item := range strings.SplitSeq(inner, ",") {
		if item = strings.Trim(item, ` "'`); item != "" {
			list.Children = append(list.Children, &Node{At: at, Scalar: item, Text: item})
		}
	}
	return list
}

func (n *Node) relocate(at remark.Place) {
	n.At = at
	for _, child := range n.Children {
		child.relocate(at)
	}
}
