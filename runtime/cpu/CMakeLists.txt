target_sources(kiln PRIVATE
    backend.c execute.c fibers.c host.c launch.c loader.c memory.c module.c pool.c printf.c queue.c
    reference.c stack.c sums.c vector.c
    check/access.c check/arena.c check/backend.c check/host_faults.c check/ops.c check/order.c check/report.c
    check/shadow.c check/watch.c)
