#!/bin/bash
# Lends a Slurm cluster's cores to a coordinator, as one worker for each task of an array:
#
#     export ELOMILL_SERVER=http://HOST:8080 ELOMILL_TOKEN=...
#     sbatch --array=1-50 --cpus-per-task=16 deploy/slurm/workers.sbatch
#
# Flags of sbatch win over the lines below. Arguments after the file's name go to `elomill worker`.
#
#SBATCH --job-name=elomill
#SBATCH --array=1-4
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=512M
#SBATCH --time=12:00:00
#SBATCH --output=elomill-%A_%a.log
# Ten minutes before its time is up, a worker finishes its pairs and exits.
#SBATCH --signal=B:TERM@600
# A worker that is pre-empted loses only the games in play.
#SBATCH --requeue
set -eu

: "${ELOMILL_SERVER:?set it to the address of the coordinator}"
: "${ELOMILL_TOKEN:?set it to the output of: elomill token create --role worker}"

# The node's own disk has working locks, and its workers share their builds there.
data=${ELOMILL_WORKER_DATA:-${TMPDIR:-/tmp}/elomill-$(id -u)}
(umask 077 && mkdir -p "$data")
if [ ! -O "$data" ]; then
    echo "$data belongs to another user; set ELOMILL_WORKER_DATA to a folder of your own" >&2
    exit 1
fi

# Not every cluster sets control groups, so the worker is told what it was given.
exec "${ELOMILL_COMMAND:-elomill}" worker \
    --name "$SLURMD_NODENAME-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" \
    --data "$data" \
    --concurrency "$SLURM_CPUS_PER_TASK" \
    --memory "${SLURM_MEM_PER_NODE:-$((SLURM_MEM_PER_CPU * SLURM_CPUS_PER_TASK))}" \
    --exit-when-idle "${ELOMILL_IDLE_SECONDS:-300}" \
    "$@"
