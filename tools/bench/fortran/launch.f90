! The Fortran side of launch.c.
subroutine launch_from_fortran(p, times) bind(c)
  use, intrinsic :: iso_c_binding
  use kiln
  implicit none
  type, bind(c) :: problem
    type(kiln_queue) :: queue
    type(kiln_kernel) :: kernel
    type(c_ptr) :: x, y
    integer(c_int) :: count, argument_count, waits
  end type
  type(problem), intent(in) :: p
  integer(c_int), value :: times
  real(c_double), pointer :: x(:), y(:)
  integer :: i, n

  n = p%count
  call c_f_pointer(p%x, x, [n])
  call c_f_pointer(p%y, y, [n])
  do i = 1, times
    if (p%argument_count == 1) then
      call kiln_launch(p%queue, p%kernel, kiln_blocks(1, n), y)
    else if (p%argument_count == 4) then
      call kiln_launch(p%queue, p%kernel, kiln_blocks(1, n), y, x, 2d0, n)
    else
      call kiln_launch(p%queue, p%kernel, kiln_blocks(1, n), y, x, x, x, x, 2d0, 3d0, n, n, n)
    end if
    if (p%waits /= 0) call kiln_queue_wait(p%queue)
  end do
end subroutine
