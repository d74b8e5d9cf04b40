/* roots: the programs that start a trace under LD_PRELOAD alone. Safe in the probe. */
#pragma once

#include "shared/signal_safe/executable.h"

#define DEFAULT_ROOTS                                                                             \
    "make,gmake,bmake,ninja,ninja-build,samu,cmake,ctest,meson,configure,autoreconf,cargo,npm,"   \
    "npx,pnpm,pnpx,yarn,yarnpkg,turbo,pip,pip[0-9]*,uv,pyproject-build,setup.py,pytest,pytest-3," \
    "py.test,tox,nox,"                                                                            \
    "mvn,mvnw,gradle,gradlew,ant,sbt,bazel,bazelisk,buck2,scons,waf,b2,bitbake,dune,"             \
    "cabal,stack,mix,rake,go,xmake,dpkg-buildpackage,rpmbuild,makepkg"

/* `roots` is the value of PROCTRACE_ROOTS, or NULL. */
bool roots_include(const char *roots, const char *name);
/* The name to file the command's trace under; NULL if it is no root. `argv` may be NULL. One that
 * has lost its build is not `outermost`, and must be a root by name. */
const char *roots_choose(const char *path, char *const *argv, char *const *environment,
                         bool outermost);
/* Whether such a root cannot write its own trace, and the stand-in can (see stand_in.h). */
bool roots_need_stand_in(const struct executable *executable);
