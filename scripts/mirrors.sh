# shellcheck shell=bash

# "URI SUITE" for each of this system's own sources of Debian's packages.
debian_mirrors() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' 'Component: main' | sort -u
}
