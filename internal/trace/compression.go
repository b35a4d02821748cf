package trace

import (
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// zstdWindow admits files made with zstd --long and -22, and bounds the
// memory that a damaged header can ask for.
const zstdWindow = 512 << 20

var otherContainers = []struct{ magic, name string }{
	{"\xfd7zXZ\x00", "xz"},
	{"BZh91AY&SY", "bzip2"},
	{"\x04\x22\x4d\x18", "lz4"},
	{"PK\x03\x04", "zip"},
}

// decompress goes by a stream's first bytes, because a pipe has no file name.
func decompress(stream io.Reader) (plain io.ReadCloser, compression string, err error) {
	stream, head := sniff(stream)
	startsWith := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case startsWith("\x1f\x8b\x08"):
		reader, err := gzip.NewReader(stream)
		if err != nil {
			return nil, "", fmt.Errorf("byte 0: the gzip header is truncated or damaged: %w", err)
		}
		return reader, "gzip", nil
	case startsWith("\x28\xb5\x2f\xfd"), startsWith("\x50\x2a\x4d\x18"): // pzstd writes the second
		reader, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
		if err != nil {
			return nil, "", err
		}
		return reader.IOReadCloser(), "zstd", nil
	}
	for _, container := range otherContainers {
		if startsWith(container.magic) {
			return nil, "", fmt.Errorf("this is a %s file; unpack it, or compress the trace with gzip or zstd", container.name)
		}
	}
	return io.NopCloser(stream), "", nil
}
