#!/bin/sh
# expect-finding.sh KIND FENCELINE check ARGUMENT...
# Runs the check, and succeeds only if it has a finding of that kind.
kind=$1
fenceline=$2
shift 3
folder=$(mktemp -d) || exit 2
trap 'rm -rf "$folder"' EXIT
"$fenceline" check --json "$folder/report" "$@"
[ $? -ne 2 ] || exit 2
grep -qsF "\"kind\": \"$kind\"" "$folder/report" && exit 0
echo "expected a finding of kind '$kind'" >&2
exit 1
