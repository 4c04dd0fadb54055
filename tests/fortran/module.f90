! The module on one device: test-fortran DEVICE KERNELS [stop]. Fortran's own array expressions give
! the expected values.
program module_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real64
  use kiln
  implicit none

  type, bind(c) :: particle
    real(c_double) :: x, v
    integer(c_int) :: id
  end type
  type, bind(c) :: table
    real(c_double) :: of(40)
    type(c_ptr) :: extra
  end type

  type(kiln_context) :: context
  type(kiln_queue) :: queue
  type(kiln_program) :: kernels
  character(4096) :: device, path, message
  integer :: stat, failures = 0

  call get_command_argument(1, device)
  call get_command_argument(2, path)
  call kiln_context_create(context, device)
  call kiln_queue_create(context, queue, name='main')
  if (command_argument_count() == 3) call kiln_program_create(context, kernels, &
    text='__global__ void f() { first = 1; ' // repeat('unknown = 1; ', 12) // 'last = 1; }')
  call kiln_program_create(context, kernels, path=path, &
    instances=[character(20) :: 'axpy<float>', '', 'axpy<double>'])

  call allocations_have_their_shape_and_bounds()
  call copies_follow_sections()
  call copies_may_overlap()
  call fills_convert_their_value()
  call arrays_of_any_rank_are_arguments()
  call ordinary_arrays_come_back()
  call arrays_that_share_memory_still_do()
  call scalars_convert()
  call complex_numbers_pass()
  call derived_types_pass()
  call wrong_arguments_are_refused()
  call ranges_have_three_axes()
  call strings_lose_their_blanks()
  call variables_and_registered_memory()
  call events_and_graphs()
  call errors_reach_stat()

  call kiln_program_release(kernels)
  call kiln_queue_release(queue)
  call kiln_context_release(context)
  call kiln_context_release(context)
  call expect(.not. c_associated(context%handle), 'a release clears the handle')
  if (failures > 0) error stop 1
  print '(a)', 'all passed'

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    failures = failures + 1
    print '(2a)', 'FAILED: ', what
  end subroutine

  ! The last call set `stat` and `message` so.
  subroutine failed(status, part)
    integer, intent(in) :: status
    character(*), intent(in) :: part
    call expect(stat == status .and. index(message, part) > 0, part // ', not: ' // trim(message))
    message = ''
  end subroutine

  type(kiln_kernel) function named(name, stat, errmsg)
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call kiln_program_kernel(kernels, name, named, stat, errmsg)
  end function

  function counting(n)
    integer, intent(in) :: n
    integer :: counting(n), i
    counting = [(i, i = 1, n)]
  end function

  subroutine allocations_have_their_shape_and_bounds()
    real(real64), pointer, contiguous :: u(:, :, :)
    integer(int16), pointer :: none(:)
    complex, pointer :: z(:, :)
    call kiln_alloc(queue, u, [4, 5, 6], KILN_MEMORY_HOST, lower=[0, -2, 1])
    call expect(all(lbound(u) == [0, -2, 1]) .and. all(ubound(u) == [3, 2, 6]), 'bounds')
    u = 1
    u(3, 2, 6) = 2
    call expect(sum(u) == 121, 'the host can use pinned memory')
    call kiln_free(queue, u)
    call expect(.not. associated(u), 'a free disassociates')
    call kiln_free(queue, u)

    call kiln_alloc(queue, none, -3_int64)
    call expect(associated(none) .and. size(none) == 0, 'an empty array is associated')
    call kiln_fill(queue, none, 1)
    call kiln_free(queue, none)

    call kiln_alloc(queue, z, 7, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'one integer for each')
    call kiln_alloc(queue, z, [2_int64**40, 2_int64**40], stat=stat)
    call expect(stat /= KILN_OK .and. .not. associated(z), 'a size that overflows')
  end subroutine

  subroutine copies_follow_sections()
    integer, pointer :: d(:, :, :), flat(:)
    integer :: a(5, 6, 7), b(5, 6, 7), want(5, 6, 7), face(6, 5), one
    real :: other(5, 6, 7)
    a = reshape(counting(210), shape(a))
    call kiln_alloc(queue, d, shape(a))
    call kiln_copy(queue, d, -a)
    call kiln_copy(queue, d(2:4, 1:5:2, 3:6), a(1:5:2, 2:4, 1:7:2))
    call kiln_copy(queue, d(5, :, 7), a(1, 1, 2:7))
    want = -a
    want(2:4, 1:5:2, 3:6) = a(1:5:2, 2:4, 1:7:2)
    want(5, :, 7) = a(1, 1, 2:7)
    call kiln_copy(queue, b, d)
    call expect(all(b == want), 'sections of three dimensions')
    call kiln_copy(queue, one, d(3, 3, 4))
    call expect(one == want(3, 3, 4), 'one item')
    call kiln_copy(queue, d(:, :, 1), a(:, :, 2))
    call kiln_copy(queue, face, transpose(a(:, :, 2)))
    call expect(all(face == transpose(a(:, :, 2))), 'a transpose')

    call kiln_alloc(queue, flat, 42)
    call kiln_copy(queue, flat, a(2, :, :))
    call kiln_copy(queue, b(4, :, :), flat)
    call expect(all(b(4, :, :) == a(2, :, :)), 'a face by way of a flat buffer')

    call kiln_copy(queue, face, d(:, :, 1), stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'destination is 6 x 5 items, each an int32_t, but the source is 5 x 6')
    call kiln_copy(queue, other, d, stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'each a float, but')
    call kiln_copy(queue, flat(42:1:-1), flat, stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'must run forwards')
    call copy_assumed_size(flat, a)
    call kiln_free(queue, d)
    call kiln_free(queue, flat)
  end subroutine

  subroutine copy_assumed_size(to, from)
    integer :: to(:), from(*)
    call kiln_copy(queue, to, from, stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'give its bounds')
  end subroutine

  subroutine copies_may_overlap()
    integer, pointer :: d(:, :, :)
    integer :: a(4, 4, 4), b(4, 4, 4)
    a = reshape(counting(64), shape(a))
    call kiln_alloc(queue, d, shape(a))
    call kiln_copy(queue, d, a)
    call kiln_copy(queue, d(1:3, 1:3, 2:4), d(1:3, 1:3, 1:3))
    a(1:3, 1:3, 2:4) = a(1:3, 1:3, 1:3)
    call kiln_copy(queue, d(1, :, :), d(3, :, :))
    a(1, :, :) = a(3, :, :)
    call kiln_copy(queue, b, d)
    call expect(all(a == b), 'an overlapping copy is an assignment')
    call kiln_free(queue, d)
  end subroutine

  subroutine fills_convert_their_value()
    complex(real64), pointer :: d(:, :)
    complex(real64) :: got(3, 4), want(3, 4)
    call kiln_alloc(queue, d, shape(got))
    call kiln_fill(queue, d, 2)
    call kiln_fill(queue, d(2, 2:), (0.5, -1.0))
    want = 2
    want(2, 2:) = (0.5, -1.0)
    call kiln_copy(queue, got, d)
    call expect(all(got == want), 'fills')
    call kiln_fill(queue, d, [1, 2], stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'the value is 2 items')
    call kiln_fill(queue, d, particle(1, 2, 3), stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'the value is a struct of 24 bytes')
    call kiln_free(queue, d)
  end subroutine

  subroutine arrays_of_any_rank_are_arguments()
    integer, pointer :: d(:, :, :, :, :, :, :), m(:, :)
    integer :: got(2, 1, 3, 2, 1, 2, 2), columns(4, 3), again
    call kiln_alloc(queue, d, shape(got))
    call kiln_launch(queue, named('number'), kiln_over(size(d)), d)
    call kiln_copy(queue, got, d)
    call expect(all(got == reshape(counting(48), shape(got))), 'rank 7')

    call kiln_alloc(queue, m, [4, 3])
    ! The second time, Kiln recalls each pointer without a search.
    do again = 1, 2
      call kiln_fill(queue, m, 0)
      call kiln_launch(queue, named('number'), kiln_over(4), m(:, 2))
      call kiln_launch(queue, named('number'), kiln_over(2), m(3, 3))
      call kiln_copy(queue, columns, m)
      call expect(all(columns == reshape([0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 1, 2], [4, 3])), 'a column')
      call kiln_launch(queue, named('number'), kiln_over(3), m(1:2, 2:3), stat=stat, errmsg=message)
      call failed(KILN_ERROR_ARGUMENT, 'is not contiguous')
    end do
    call kiln_free(queue, d)
    call kiln_free(queue, m)
  end subroutine

  subroutine ordinary_arrays_come_back()
    real(real64) :: a(6, 5), want(6, 5)
    real, allocatable :: y(:)
    integer :: got(3)
    integer, parameter :: constant(3) = [4, 5, 6]
    a = reshape(counting(30), shape(a))
    want = a
    call kiln_launch(queue, named('axpy<double>'), kiln_over(9), a(1:5:2, 2:4), a(2:6:2, 1:3), 2)
    want(1:5:2, 2:4) = want(1:5:2, 2:4) + 2 * want(2:6:2, 1:3)
    call expect(all(a == want), 'interleaved sections')
    allocate (y(1000))
    y = counting(1000)
    call kiln_launch(queue, named('axpy<float>'), kiln_over(1000), y, y + 1, 0.5_real64)
    call expect(all(y == 1.5 * counting(1000) + 0.5), 'an expression')
    call kiln_launch(queue, named('lax'), kiln_over(3), got, constant)
    call expect(all(got == constant), 'a constant for a parameter with no const')
    call kiln_launch(queue, named('number'), kiln_over(3), constant)
    call kiln_launch(queue, named('number'), kiln_over(3), [7, 8, 9])
    call kiln_launch(queue, named('lax'), kiln_over(3), got, constant)
    call expect(all(got == [4, 5, 6]), 'a constant that a kernel writes')
    call kiln_launch(queue, named('number'), kiln_over(0), got(2:1))
  end subroutine

  subroutine arrays_that_share_memory_still_do()
    integer :: a(4)
    a = 0
    call kiln_launch(queue, named('add_twice'), kiln_over(4), a, a)
    call kiln_launch(queue, named('add_twice'), kiln_over(2), a(1:3:2), a(1:3:2))
    call expect(all(a == [22, 11, 22, 11]), 'one array twice')
    call kiln_launch(queue, named('relay'), kiln_over(1), a(1:2), a(2:4))
    call expect(all(a == [22, 7, 8, 11]), 'arrays that overlap')
  end subroutine

  subroutine scalars_convert()
    real(real64) :: y(6)
    integer :: four(4)
    logical(c_bool) :: flags(2)
    call kiln_launch(queue, named('scalars'), kiln_over(1), y, -3_int8, 300_int16, 2_int64**40, 1.5, &
      .true., 'A')
    call expect(all(y == [-3d0, 300d0, 2d0**40, 1.5d0, 1d0, 65d0]), 'scalars')
    call kiln_launch(queue, named('scalars'), kiln_over(1), y, -3, 300, -7, 2, .false._c_bool, 66)
    call expect(all(y == [-3, 300, -7, 2, 0, 66]), 'default integers')
    flags = [.true., .false.]
    call kiln_launch(queue, named('negate'), kiln_over(2), flags)
    call expect(logical(flags(2) .and. .not. flags(1)), 'logicals')
    call kiln_launch(queue, named('many'), kiln_over(1), four, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, &
      13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31)
    call expect(all(four == [1, 15, 30, 31]), '32 arguments')
  end subroutine

  subroutine complex_numbers_pass()
    complex(real64) :: z(2)
    complex :: narrow(4)
    complex, pointer :: d(:)
    real :: parts(4)
    z = [(1, 2), (3, -4)]
    call kiln_launch(queue, named('turn'), kiln_over(2), z, (0d0, 2d0))
    call kiln_launch(queue, named('turn'), kiln_over(2), z, (0.5, 1.0))
    call expect(all(z == [(1, 2), (3, -4)] * (0, 2) * (0.5, 1.0)), 'complex')
    narrow = [(1, 2), (3, 4), (5, 6), (7, 8)]
    ! One of these two is not aligned for a float4.
    call kiln_launch(queue, named('swap_parts'), kiln_over(1), narrow(1:2))
    call kiln_launch(queue, named('swap_parts'), kiln_over(1), narrow(2:3))
    call expect(all(narrow == [(2, 1), (3, 4), (6, 5), (7, 8)]), 'a vector type')
    call kiln_alloc(queue, d, 4)
    call kiln_copy(queue, d, narrow)
    call kiln_copy(queue, parts, d(:)%im)
    call expect(all(parts == [1, 4, 5, 8]), 'the imaginary parts')
    call kiln_launch(queue, named('swap_parts'), kiln_over(1), d(2:3), stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'is not aligned')
    call kiln_free(queue, d)
    call kiln_launch(queue, named('turn'), kiln_over(2), narrow, z(1), stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'a complex pair of floats')
    call kiln_launch(queue, named('axpy<double>'), kiln_over(2), z, z, (1.0, 0.0), stat=stat, &
      errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'argument 3 is a scalar, a complex pair')
    call kiln_launch(queue, named('take'), kiln_over(1), (1.0, 2.0), stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'is a struct of 8 bytes')
  end subroutine

  subroutine derived_types_pass()
    type(particle) :: here(3)
    type(particle), pointer :: there(:)
    real(real64), pointer :: extra(:)
    real(real64) :: y(1)
    type(table) :: t
    type(c_ptr) :: address
    call kiln_alloc(queue, address, 3 * c_sizeof(here(1)))
    call c_f_pointer(address, there, [3])
    call kiln_fill(queue, there, particle(1, 2, 3))
    call kiln_launch(queue, named('push'), kiln_over(3), there, particle(0.5, 0, 10))
    call kiln_copy(queue, here, there)
    call expect(all(here%x == 2) .and. all(here%id == 13), 'an array of a derived type')
    call kiln_launch(queue, named('number'), kiln_over(3), here%id)
    call expect(all(here%id == [1, 2, 3]) .and. all(here%v == 2), 'one component of each')
    call kiln_free(queue, address)
    call expect(.not. c_associated(address), 'a free clears the address')

    call kiln_alloc(queue, extra, 2)
    call kiln_copy(queue, extra, [100d0, 200d0])
    t = table(counting(40), c_loc(extra))
    call kiln_launch(queue, named('look_up'), kiln_over(1), y, t, kiln_pointer(c_null_ptr))
    call expect(y(1) == 239.5, 'a large struct, and a null pointer')
    call kiln_launch(queue, named('look_up'), kiln_over(1), y, t, kiln_pointer(c_loc(extra)))
    call expect(y(1) == 340, 'an address')
    call kiln_launch(queue, named('look_up'), kiln_over(1), y, t, t%extra, stat=stat)
    call expect(stat == KILN_ERROR_ARGUMENT, 'a bare c_ptr')
    call kiln_launch(queue, named('push'), kiln_over(1), [t], here(1), stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'points to a struct of 24 bytes')
    call kiln_free(queue, extra)
  end subroutine

  subroutine wrong_arguments_are_refused()
    real, pointer :: x(:), stale(:), nowhere(:)
    real(real64) :: wide(4)
    logical :: flags(4)
    type(kiln_kernel) :: axpy, never_found
    axpy = named('axpy<float>')
    call kiln_alloc(queue, x, 4)
    call kiln_alloc(queue, nowhere, 4)
    call kiln_fill(queue, nowhere, 0)
    call kiln_launch(queue, axpy, kiln_over(4), nowhere, nowhere, 1.0)
    stale => nowhere
    call kiln_free(queue, nowhere)
    wide = 0
    flags = .false.
    call kiln_launch(queue, axpy, kiln_over(4), x, x, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'takes 3 arguments, but got 2')
    call kiln_launch(queue, axpy, kiln_over(4), x, x, 1.0, stat, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'but got 4')
    call kiln_launch(queue, axpy, kiln_over(4), x, wide, 1.0, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'argument 2 is an array in which each item is a double')
    call kiln_launch(queue, axpy, kiln_over(4), x, 1.0, 1.0, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'argument 2 is a scalar, a float')
    call kiln_launch(queue, axpy, kiln_over(4), x, x, x, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'argument 3 is an array')
    call kiln_launch(queue, axpy, kiln_over(4), x, nowhere, 1.0, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'argument 2: the array is not allocated')
    call kiln_launch(queue, axpy, kiln_over(4), x, stale, 1.0, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'was freed')
    call kiln_launch(queue, axpy, kiln_over(4), x, x, 'text', stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'a string cannot be passed')
    call kiln_launch(queue, named('negate'), kiln_over(4), flags, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'a logical of 4 bytes')
    call kiln_launch(queue, never_found, kiln_over(4), stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'kernel is NULL')
    call kiln_free(queue, x)
  end subroutine

  subroutine ranges_have_three_axes()
    integer :: y(4), blocks
    y = 0
    call kiln_launch(queue, named('shape'), kiln_blocks([2, 3, 4], [8, 2], shared_bytes=4), y)
    call expect(all(y == [16, 6, 4, 8]), 'blocks in three dimensions')
    y = 255
    call kiln_launch(queue, named('shape'), kiln_blocks(3_int64, 32, 256 * c_sizeof(y(1))), y)
    call expect(all(y == [96, 1, 1, 32]), 'shared memory')
    y = 0
    call kiln_launch(queue, named('number'), kiln_over(3_int64), y)
    call kiln_launch(queue, named('add_twice'), kiln_over(2, 1, 0), y, y)
    call expect(all(y == [1, 2, 3, 0]), 'indices')
    y = 0
    call kiln_kernel_occupancy(named('meet'), 32, blocks)
    call kiln_launch(queue, named('meet'), kiln_cooperative(kiln_blocks(blocks, 32)), y)
    call expect(blocks > 0 .and. y(2) == 32 * blocks, 'a cooperative launch')
  end subroutine

  subroutine strings_lose_their_blanks()
    type(kiln_program) :: lines
    type(kiln_kernel) :: put
    character(30) :: name
    integer :: y(2)
    call kiln_program_create(context, lines, defines='N=4  ', no_contraction=.true., text=[ &
      character(60) :: '#warning "mind this"', '', '__global__ void put(int *y, int k) {', &
      '  y[0] = N * k, y[1] = __LINE__; }'])
    name = 'put'
    call kiln_program_kernel(lines, name, put)
    call kiln_launch(queue, put, kiln_over(1), y, 3)
    call expect(all(y == [12, 4]), 'lines and defines')
    call expect(index(kiln_program_log(lines), 'mind this') > 0, 'the log')
    call kiln_kernel_specialize(put, ['9'], stat)
    call expect(stat == KILN_ERROR_ARGUMENT, 'constants by position')
    call kiln_program_release(lines)
    call expect(index(kiln_context_selector(context), trim(device)) == 1, 'the selector')
    call expect(len(kiln_context_device_name(context)) > 0, 'the name')
    call expect(verify(kiln_version(), '0123456789.') == 0 .and. len(kiln_version()) > 4, 'the version')
  end subroutine

  subroutine variables_and_registered_memory()
    real, allocatable, target :: y(:)
    real :: back(6)
    real(real64) :: step
    allocate (y(3))
    call kiln_host_register(context, y)
    call kiln_variable_write(queue, kernels, 'weights', [1.0, 2.0, 3.0])
    call kiln_launch(queue, named('weigh'), kiln_over(3), y)
    call kiln_queue_wait(queue)
    call expect(all(y == [2, 4, 6]), 'a variable, and registered memory')
    call kiln_host_unregister(context, y)
    call kiln_variable_read(queue, kernels, 'weights', back(1:3))
    call expect(all(back(1:3) == [1, 2, 3]), 'a variable comes back')
    call kiln_variable_read(queue, kernels, 'weights', back(1:5:2), stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'is not contiguous')
    call kiln_variable_write(queue, kernels, 'step', 2.5)
    call kiln_variable_read(queue, kernels, 'step', step)
    call expect(step == 2.5, 'a scalar is converted for a variable')
    call kiln_variable_read(queue, kernels, 'step', back(1), stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'a float, but the variable is a double')
    call kiln_variable_write(queue, kernels, 'weights', [1, 2, 3], stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'an int32_t, but each of the variable''s items is a float')
  end subroutine

  subroutine events_and_graphs()
    type(kiln_queue) :: other
    type(kiln_event) :: before, after
    type(kiln_graph) :: graph
    type(kiln_kernel) :: add
    type(c_ptr) :: stream
    integer, pointer :: y(:)
    integer :: got(2)
    real(real64) :: seconds
    logical :: done
    add = named('add_twice')
    call kiln_queue_create(context, other, out_of_order=.true.)
    call kiln_alloc(queue, y, 2)
    call kiln_fill(queue, y, 0)
    call kiln_graph_begin(queue)
    call kiln_launch(queue, add, kiln_over(2), y, y)
    call kiln_launch(queue, add, kiln_over(2), y, got, stat=stat, errmsg=message)
    call failed(KILN_ERROR_ARGUMENT, 'in a graph')
    call kiln_graph_end(queue, graph)
    call kiln_event_record(queue, before)
    call kiln_graph_replay(queue, graph)
    call kiln_graph_replay(queue, graph)
    call kiln_event_record(queue, after)
    call kiln_queue_wait_event(other, after)
    call kiln_copy(other, got, y)
    call expect(all(got == 22), 'two replays')
    call kiln_event_wait(after)
    call kiln_event_elapsed(before, after, seconds)
    call kiln_context_wait(context)
    call kiln_queue_poll(other, done)
    call expect(done .and. seconds >= 0, 'the work is done')
    call kiln_queue_native(queue, stream, stat)
    call expect((stat == KILN_OK) .eqv. (device == 'cuda'), 'only a GPU has streams')
    call kiln_event_release(before)
    call kiln_event_release(after)
    call kiln_graph_release(graph)
    call kiln_queue_release(other)
    call kiln_free(queue, y)
    call kiln_context_trim(context)
  end subroutine

  subroutine errors_reach_stat()
    type(kiln_context) :: absent
    type(kiln_kernel) :: missing
    character(12) :: short
    integer :: y(1)
    y = 0
    call kiln_launch(queue, named('complain'), kiln_over(1), y, stat=stat, errmsg=message)
    call failed(KILN_ERROR_KERNEL, 'density -3')
    call expect(y(1) == 5, 'what a failed kernel wrote comes back')
    missing = named('nothing', stat, message)
    call failed(KILN_ERROR_ARGUMENT, '"nothing"')
    call expect(.not. c_associated(missing%handle), 'a failure leaves the handle alone')
    call kiln_program_kernel(kernels, 7, missing, stat, message)
    call failed(KILN_ERROR_ARGUMENT, 'must be a string')
    short = 'untouched'
    call kiln_queue_wait(queue, stat, short)
    call expect(stat == KILN_OK .and. short == 'untouched', 'success leaves errmsg alone')
    call kiln_context_create(absent, 'abacus', stat, short)
    message = kiln_last_error()
    call expect(stat /= KILN_OK .and. short == message(1:12) .and. index(message, 'abacus') > 0, &
      'errmsg is cut, and kiln_last_error is whole')
    if (device /= 'check') return
    call kiln_launch(queue, named('number'), kiln_over(2), y, stat=stat, errmsg=message)
    call failed(KILN_ERROR_KERNEL, 'kernels.cu:')
  end subroutine

end program
