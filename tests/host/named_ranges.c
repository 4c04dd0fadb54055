/* Named ranges reach both vendors' profilers. */
#include "tests/support/support.h"

#include <dlfcn.h>
#include <stdlib.h>

static void ranges_nest_and_reach_nvtx_and_roctx(void **state) {
    (void)state;
    void *profiler = dlopen(FAKE_PROFILER, RTLD_NOW);
    assert_non_null(profiler);
    setenv("NVTX_INJECTION64_PATH", FAKE_PROFILER, 1);
    assert_ok(kiln_trace_push("step") || kiln_trace_push("halo"));
    assert_ok(kiln_trace_pop());
    assert_ok(kiln_trace_pop());
    assert_fails(kiln_trace_pop(), KILN_ERROR_ARGUMENT, "no open range");
    assert_string_equal(dlsym(profiler, "fake_profile"),
                        "nvtx:step roctx:step nvtx:halo roctx:halo "
                        "nvtx:end roctx:end nvtx:end roctx:end ");
}

TEST_MAIN(cmocka_unit_test(ranges_nest_and_reach_nvtx_and_roctx))
