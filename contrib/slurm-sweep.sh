#!/usr/bin/env bash
# Runs one shard of a scenario as a task of a Slurm job array:
#
#   sbatch --array=1-32 contrib/slurm-sweep.sh 32 sweep.toml [flags of bufsim run]
#   bufsim merge results/sweep/shard-*-of-32
#
# merge lists any missing shards in the form that --array takes. Submit those
# again, and each goes on from its saved points. The number of shards is an
# argument because Slurm counts only the tasks of the new array.
#
# Set BUFSIM if the program is not on the PATH. Ask for memory with --mem:
# bufsim check prints what each of the task's CPUs needs.
#
#SBATCH --job-name=bufsim
#SBATCH --output=bufsim-%A-%a.log
set -euo pipefail

if [ $# -lt 2 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
	echo "usage: sbatch --array=1-N slurm-sweep.sh N SCENARIO [FLAG...]" >&2
	exit 2
fi
shards=$1
shift

exec "${BUFSIM:-bufsim}" run --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
