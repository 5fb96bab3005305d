! Binds Fortran to qgptables.h, which gives the units. Build with:
!
!     cc -O2 -c -x c qgptables.h -o qgptables_c.o
!     gfortran qgptables.f90 yours.f90 qgptables_c.o -lnetcdf
!
!     table = qgp_open("fluid.nc", error)
!     if (.not. c_associated(table)) error stop trim(error)
!     state = qgp_state_at(table, e, n_b, n_q, n_s)
!     call qgp_close(table)
!
! It is part of qgptables, and has its MIT licence.
module qgptables
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: qgp_state, qgp_transport, qgp_open, qgp_state_at, qgp_transport_at, qgp_close
  public :: c_ptr, c_associated

  type, bind(c) :: qgp_state
    real(c_double) :: temperature, mu_b, mu_q, mu_s, pressure, entropy_density, cs2
    integer(c_int) :: status
  end type

  type, bind(c) :: qgp_transport
    real(c_double) :: eta_over_s, zeta_over_s, eta_t_over_enthalpy, zeta_t_over_enthalpy
    real(c_double) :: sigma_over_t, tau_shear, tau_bulk, tau_diffusion
    real(c_double) :: kappa_bb, kappa_qq, kappa_ss, kappa_bq, kappa_bs, kappa_qs
    real(c_double) :: chi_bb, chi_qq, chi_ss, chi_bq, chi_bs, chi_qs
    integer(c_int) :: status
  end type

  interface
    type(c_ptr) function open_in_c(path, error, error_size) bind(c, name="qgp_open")
      import
      character(kind=c_char), intent(in) :: path(*)
      character(kind=c_char), intent(inout) :: error(*)
      integer(c_size_t), value :: error_size
    end function

    pure type(qgp_state) function qgp_state_at(table, e, n_b, n_q, n_s) bind(c)
      import
      type(c_ptr), value :: table
      real(c_double), value :: e, n_b, n_q, n_s
    end function

    pure type(qgp_transport) function qgp_transport_at(table, e, n_b, n_q, n_s) bind(c)
      import
      type(c_ptr), value :: table
      real(c_double), value :: e, n_b, n_q, n_s
    end function

    subroutine qgp_close(table) bind(c)
      import
      type(c_ptr), value :: table
    end subroutine
  end interface

contains

  ! On failure the result is not associated, and `error` holds the cause. Otherwise that is blank.
  type(c_ptr) function qgp_open(path, error)
    character(*), intent(in) :: path
    character(*), intent(out) :: error
    character(len(error) + 1) :: message
    message = c_null_char
    qgp_open = open_in_c(trim(path) // c_null_char, message, len(message, c_size_t))
    error = message(:index(message, c_null_char) - 1)
  end function
end module
