! Interpolates eta/s of one setup in transport.nc, and prints it.
!
!   gfortran read_transport.f90 -o read_transport $(nf-config --fflags) -lnetcdff
!   ./read_transport tables/v1/transport.nc A 0.201      the setup, and T in GeV
program read_transport
  use netcdf
  implicit none
  character(len=4096) :: path, wanted, word
  character(len=64) :: label
  double precision, allocatable :: axis(:)
  double precision :: t, pair(2), fraction
  integer :: file, variable, setup, cell

  if (command_argument_count() /= 3) error stop 'usage: read_transport FILE SETUP T'
  call get_command_argument(1, path)
  call get_command_argument(2, wanted)
  call get_command_argument(3, word)
  read (word, *) t
  call check(nf90_open(trim(path), nf90_nowrite, file))

  ! Labels are rows of characters, padded with zero bytes.
  call check(nf90_inq_varid(file, 'setup', variable))
  do setup = 1, length('setup')
    label = repeat(char(0), len(label))
    call check(nf90_get_var(file, variable, label(:length('setup_length')), [1, setup], [length('setup_length'), 1]))
    if (label(:index(label, char(0)) - 1) == wanted) exit
  end do
  if (setup > length('setup')) error stop 'the table has no such setup'

  allocate (axis(length('temperature')))
  call check(nf90_inq_varid(file, 'temperature', variable))
  call check(nf90_get_var(file, variable, axis))
  if (.not. (t >= axis(1) .and. t <= axis(size(axis)))) error stop 'T is outside the table'
  cell = min(count(axis <= t), size(axis) - 1)
  fraction = (t - axis(cell))/(axis(cell + 1) - axis(cell))

  ! Fortran lists the dimensions in reverse: (temperature, setup).
  call check(nf90_inq_varid(file, 'eta_over_s', variable))
  call check(nf90_get_var(file, variable, pair, [cell, setup], [2, 1]))
  call check(nf90_close(file))
  print '(es22.15)', (1 - fraction)*pair(1) + fraction*pair(2)

contains

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= nf90_noerr) error stop trim(nf90_strerror(code))
  end subroutine

  integer function length(name)
    character(len=*), intent(in) :: name
    integer :: dim
    call check(nf90_inq_dimid(file, name, dim))
    call check(nf90_inquire_dimension(file, dim, len=length))
  end function
end program
