package savedtext

import "testing"

func TestDecode(t *testing.T) {
	for _, saved := range []string{
		"a\nµ\n",
		"\ufeffa\r\n\ufeffµ\r\n",
		"a\rµ\r",
		"a\r\r\n\xb5\n",
		"\xff\xfea\x00\r\x00\n\x00\xb5\x00\n\x00",
		"\xfe\xff\x00a\x00\n\x00\xb5\x00\n",
		"a\x00\n\x00\xb5\x00\n\x00",
		"\x00a\x00\n\x00\xb5\x00\n",
	} {
		if got := Decode([]byte(saved)); got != "a\nµ\n" {
			t.Errorf("Decode(%q) = %q", saved, got)
		}
	}
}
