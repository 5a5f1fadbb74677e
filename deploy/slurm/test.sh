#!/bin/bash
# Runs workers.sbatch to a verdict on a one-node Slurm cluster of its own, and drains one of the two
# tasks on the way. The cluster lives in a private network namespace with only loopback, and ends
# with this script. Needs root, target/release/elomill, and Debian's slurm-wlm, iproute2 and jq.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    exec unshare --net "$0" --inside
fi
ip link set lo up
# The resolver ignores IPv4 on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

repository=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=deploy/checks.sh
. "$repository/deploy/checks.sh"

scratch=$(mktemp -d)
elomill=$repository/target/release/elomill
job=

clean_up() {
    (($? == 0)) || tail "$scratch"/*.log
    [[ -z $job ]] || scancel --signal=KILL --full "$job" 2>/dev/null || true
    end_jobs
    rm -r "$scratch"
}
trap clean_up EXIT

start_daemon() {
    "$@" >"$scratch/$(basename "$1").log" 2>&1 &
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

task_is_over() {
    [[ -z $(squeue --noheader --jobs="${job}_$1") ]]
}

check_clean_exit() {
    wait_until "task $1 is over" task_is_over "$1"
    [[ $(scontrol show job "${job}_$1") == *JobState=COMPLETED* ]] || fail "task $1 did not exit cleanly"
}

cd "$scratch"
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname --short)(127.0.0.1)
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname --short) NodeAddr=127.0.0.1 CPUs=2 RealMemory=2048
PartitionName=all Nodes=node Default=YES
CONF

say "starting the cluster and a coordinator"
mungekey --create --keyfile=munge.key
start_daemon munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munged.pid" --seed-file="$scratch/munged.seed"
wait_until "munge listens" test -S munge.socket
start_daemon slurmctld -D
start_daemon slurmd -D -N node
start_daemon "$elomill" serve --data data --listen 127.0.0.1:8080
wait_until "the node is idle" node_is_idle
wait_until "the coordinator listens" grep 'Elomill serves' elomill.log

export ELOMILL_SERVER=http://127.0.0.1:8080
ELOMILL_TOKEN=$("$elomill" token create --data data --role developer)
export ELOMILL_TOKEN
submit_example --sprt 0,5

job=$(ELOMILL_TOKEN=$("$elomill" token create --data data --role worker) ELOMILL_COMMAND=$elomill \
    ELOMILL_WORKER_DATA=$scratch/workers ELOMILL_IDLE_SECONDS=5 \
    sbatch --parsable --array=1-2 --cpus-per-task=1 "$repository/deploy/slurm/workers.sbatch")
wait_until "both tasks have played" ask '.workers | length == 2'

say "sending task 1 the signal that comes before its time is up"
scancel --signal=TERM --batch "${job}_1"
check_clean_exit 1
wait_until "the test has ended" has_ended
check_verdict
check_clean_exit 2
"$elomill" show 1
say "all is well"
