# The example on two nodes, which are network namespaces with a host name and a cache each.
source "${BASH_SOURCE%/*}/common.sh"
export KILN_DEVICE=$device
one=kiln-$$-1 two=kiln-$$-2
trap 'set +e; ip netns delete $one 2>/dev/null; ip netns delete $two 2>/dev/null; rm -rf "$scratch"' EXIT
{ ip netns add $one && ip netns add $two && ip netns exec $one true &&
    ip link add wire netns $one type veth peer wire netns $two; } 2>/dev/null ||
    skip "network namespaces need iproute2, root, and a system that is no chroot"
for node in 1 2; do
    ip -n kiln-$$-$node address add 192.0.2.$node/24 dev wire
    ip -n kiln-$$-$node link set wire up
    ip -n kiln-$$-$node link set lo up
done
# A link takes up to a second to run, and UCX passes over one that does not yet.
is_up() { [[ $(ip -n "$1" link show wire) == *"state UP"* ]]; }
for _ in {1..100}; do
    is_up $one && is_up $two && break
    sleep 0.1
done

# It takes the place of ssh. The second node has no compiler.
cat >enter <<END
#!/bin/bash
while [[ \$1 == -* ]]; do shift; done
node=\${1##*.}
shift
mkdir -p "$scratch/tmp\$node"
export KILN_CACHE_DIR="$scratch/cache\$node" TMPDIR="$scratch/tmp\$node"
exec ip netns exec kiln-$$-\$node unshare --uts bash -c 'hostname "\$0" && eval "\$*"' 192.0.2.\$node "\$@"
END
cat >rank <<END
#!/bin/bash
node=\$(hostname)
export KILN_CACHE_DIR="$scratch/cache\${node##*.}" KILN_NO_COMPILE=\$((\${node##*.} - 1))
exec "$build_dir/bin/heat-mpi" 67 50
END
chmod +x enter rank

export OMPI_MCA_plm_rsh_agent=$scratch/enter PRTE_MCA_plm_ssh_agent=$scratch/enter
export OMPI_MCA_btl=^openib,ofi,uct OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC=$scratch/enter UCX_TLS=tcp,self
status=0
output=$(timeout 60 ./enter 192.0.2.1 "$(printf %q "$mpiexec")" -host 192.0.2.1:2,192.0.2.2:2 -n 4 \
    "$scratch/rank" 2>&1) || status=$?
# Over TCP, MPICH 4.0 often hangs in MPI_Finalize, in any program. The results are out by then.
[[ $status == 0 || $status == 124 && $("$mpiexec" --version) =~ Version:\ +4\.0 ]] ||
    fail "the job exited with $status:"$'\n'"$output"
says "checksum  004bfa6d4b03b28a"
says "compiles  3 "
for node in 1 2; do
    entries=$(find cache$node -name '*.kiln' | wc -l)
    ((entries == 3)) || fail "node $node has $entries entries in its cache, not 3"
done
