package cli

import (
	"testing"
)

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"bufsim rep":                                  "reproduce\n",
		"bufsim run designs-x":                        "designs-x86\n",
		"bufsim run --sha":                            "--shard\n",
		"bufsim run --format m":                       "markdown\n",
		"bufsim run --set postgres.shared_b":          "postgres.shared_buffers=\n",
		"bufsim run --set machine.preset=power8":      "machine.preset=power8-24\n",
		"bufsim run " + patchScenario + " --variant ": "HEAD\npatch\n",
		"": "run\n",
	} {
		expectIn(t, mustInvoke(t, "completion", "--line", line).stdout, want)
	}
}
