#!/bin/sh
# replace-compiler.sh OURS THEIRS ARGUMENT...
# As a CMake launcher, runs our compiler in place of the project's.
ours=$1
shift 2
exec "$ours" "$@"
