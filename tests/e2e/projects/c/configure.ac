AC_INIT([hello], [1])
AC_PROG_CC
AC_CHECK_FUNCS([puts no_such_function])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
