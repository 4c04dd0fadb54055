! A wave that crosses a periodic square, by the leapfrog scheme on a grid with ghost cells.
!
!   gfortran wave.f90 $(pkg-config --cflags --libs kiln-fortran) -o wave
!   ./wave [SIZE [STEPS]]
program wave
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use kiln
  implicit none

  ! A derived type with bind(c) has the layout of the kernel's struct.
  type, bind(c) :: grid
    integer(c_int) :: n
    real(c_double) :: courant
  end type

  ! Kernels usually have a file of their own: path='wave.cu'. A kernel counts from 0, and u(i, j) is
  ! u[i + (n + 2) * j].
  character(*), parameter :: source(*) = [character(90) :: &
    '#include <cuComplex.h>', &
    'struct grid { int n; double courant; };', &
    '__device__ double step(double past, const double *u, int row, double c) {', &
    '    return 2 * *u - past + c * c * (u[-2] + u[2] + u[-row] + u[row] - 4 * *u);', &
    '}', &
    '__global__ void leap(cuDoubleComplex *past, const cuDoubleComplex *now, grid g) {', &
    '    int i = 1 + blockIdx.x * blockDim.x + threadIdx.x, j = 1 + blockIdx.y;', &
    '    if (i > g.n) return;', &
    '    int at = i + (g.n + 2) * j, row = 2 * (g.n + 2);', &
    '    const double *parts = (const double *)now + 2 * at;', &
    '    past[at].x = step(past[at].x, parts, row, g.courant);', &
    '    past[at].y = step(past[at].y, parts + 1, row, g.courant);', &
    '}']

  real(c_double), parameter :: pi = acos(-1d0), courant = 0.5d0
  type(kiln_context) :: context
  type(kiln_queue) :: queue
  type(kiln_program) :: kernels
  type(kiln_kernel) :: leap
  complex(c_double), pointer, contiguous :: past(:, :), now(:, :), next(:, :)
  complex(c_double), allocatable :: result(:, :)
  real(c_double) :: error
  integer :: n, steps, t

  n = argument(1, 512)
  steps = argument(2, 1000)

  ! No call here has a `stat`, so a failure stops the program with Kiln's message.
  call kiln_context_create(context)
  call kiln_queue_create(context, queue)
  call kiln_program_create(context, kernels, text=source)
  call kiln_program_kernel(kernels, 'leap', leap)

  call kiln_alloc(queue, past, [n + 2, n + 2], lower=[0, 0])
  call kiln_alloc(queue, now, [n + 2, n + 2], lower=[0, 0])
  call kiln_copy(queue, past(1:n, 1:n), exact(-1))
  call kiln_copy(queue, now(1:n, 1:n), exact(0))

  do t = 1, steps
    call kiln_copy(queue, now(0, 1:n), now(n, 1:n))
    call kiln_copy(queue, now(n + 1, 1:n), now(1, 1:n))
    call kiln_copy(queue, now(1:n, 0), now(1:n, n))
    call kiln_copy(queue, now(1:n, n + 1), now(1:n, 1))
    call kiln_launch(queue, leap, kiln_blocks([(n + 127) / 128, n], [128]), &
      past, now, grid(n, courant))
    next => past
    past => now
    now => next
  end do

  allocate (result(n, n))
  call kiln_copy(queue, result, now(1:n, 1:n))
  call kiln_queue_wait(queue)
  error = maxval(abs(result - exact(steps)))
  print '(i0, a, i0, a, i0, 3a, es8.1)', steps, ' steps of ', n, ' x ', n, ' on ', &
    kiln_context_device_name(context), ', largest error', error
  if (.not. error < 1d-8) error stop 'this is not the exact solution'
  print '(a)', 'the wave agrees with the exact solution'

  deallocate (result)
  call kiln_free(queue, past)
  call kiln_free(queue, now)
  call kiln_program_release(kernels)
  call kiln_queue_release(queue)
  call kiln_context_release(context)

contains

  ! A plane wave solves the scheme exactly, at the frequency that its dispersion relation gives.
  function exact(step)
    integer, intent(in) :: step
    complex(c_double), allocatable :: exact(:, :)
    real(c_double) :: k(2), omega
    integer :: i, j
    k = 2 * pi * [3, 1] / n
    omega = 2 * asin(courant * norm2(sin(k / 2)))
    allocate (exact(n, n))
    do concurrent(j=1:n, i=1:n)
      exact(i, j) = exp((0, 1) * (k(1) * i + k(2) * j - omega * step))
    end do
  end function

  integer function argument(position, default)
    integer, intent(in) :: position, default
    character(32) :: text
    integer :: status
    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, *, iostat=status) argument
    if (status /= 0 .or. argument < 1) error stop 'usage: wave [SIZE [STEPS]]'
  end function

end program
