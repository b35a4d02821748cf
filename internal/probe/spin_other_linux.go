//go:build !amd64 && !arm64

package probe

const hasSpinDelay = false

func spinDelay(int) {}
