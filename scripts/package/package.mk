# Installing and packaging. docs/install.md describes the targets.

PREFIX ?= /usr/local
# Empty stands for PREFIX/share. The name is too common to take from the environment.
DATADIR :=

.PHONY: install uninstall deb dist

# Through the environment, a path needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export DATADIR := $(DATADIR)
deb dist: export CC := $(CC)
dist: export CFLAGS := $(CFLAGS)

install: all
	scripts/package/install add $(BUILD)

uninstall:
	scripts/package/install remove

# Each has a build of its own, in $(BUILD)/deb or $(BUILD)/dist.
deb dist:
	+scripts/package/$@ $(BUILD)
