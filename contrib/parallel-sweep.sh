#!/usr/bin/env bash
# Runs a scenario's shards with GNU parallel, one on each CPU:
#
#   contrib/parallel-sweep.sh 32 sweep.toml [flags of bufsim run]
#   bufsim merge results/sweep/shard-*-of-32
#
# Give parallel its own options in PARALLEL, such as "--jobs 4", or
# "--sshlogin a,b --workdir ." for hosts that share this folder.
# Set BUFSIM if the program is not on the PATH.
set -euo pipefail

if [ $# -lt 2 ]; then
	echo "usage: parallel-sweep.sh N SCENARIO [FLAG...]" >&2
	exit 2
fi
shards=$1
shift

seq "$shards" | parallel --quote "${BUFSIM:-bufsim}" run --shard "{}/$shards" --jobs 1 "$@" >/dev/null
