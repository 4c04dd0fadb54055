/* Kiln: GPU kernels inside plain C, compiled when the program runs.
 *
 * Every call is safe from any thread. A call that can fail returns a kiln_status and writes its
 * `out` parameter only on success. In an options struct zero means the default, and a NULL pointer
 * to one means all defaults. Lists of strings end with NULL. Release calls accept NULL and may come
 * in any order: each object, and queued work, keeps alive what it needs.
 *
 * The manual starts at README.md, which is installed in share/doc/kiln under Kiln's prefix. The
 * pages that these headers cite, such as docs/runtime.md, are there too. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

/* gcc's errors list every include that leads to a macro. Including this one first keeps that
 * short. */
#ifndef __cplusplus
#include <kiln/single_source_c.h>
#endif

#include <kiln/algorithms.h>
#include <kiln/build.h>
#include <kiln/cache.h>
#include <kiln/context.h>
#include <kiln/device.h>
#include <kiln/embedded.h>
#include <kiln/graph.h>
#include <kiln/launch.h>
#include <kiln/memory.h>
#include <kiln/native.h>
#include <kiln/program.h>
#include <kiln/queue.h>
#include <kiln/scan.h>
#include <kiln/single_source.h>
#include <kiln/status.h>
#include <kiln/texture.h>
#include <kiln/tune.h>
#include <kiln/typed.h>
#include <kiln/version.h>

#endif
