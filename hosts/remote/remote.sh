#!/bin/sh
# Sends this folder's work to the course's server, and prints the report.
#
#   sh remote.sh check          runs the public test cases
#   sh remote.sh submit         hands in your code and your write-up
#   sh remote.sh run [CASE]     runs one test case, such as n=64, and shows what your program prints
#   sh remote.sh profile [CASE] shows where the time goes
set -eu
cd "$(dirname "$0")"
server='@URL@'
lab='@LAB@'

fail() {
  printf '%s\n' "$1" >&2
  exit 2
}

case ${1:-} in
  check) address=checks ;;
  submit) address=submissions ;;
  run) address="runs?case=${2:-}" ;;
  profile) address="runs?profile=1&case=${2:-}" ;;
  *) fail "Usage: sh remote.sh check|submit|run|profile" ;;
esac

token=${GPULAB_TOKEN:-}
if [ -z "$token" ] && [ -f .gpulab-server ]; then token=$(sed -n 2p .gpulab-server | tr -d '\r'); fi
[ -n "$token" ] || fail "There is no token. Set GPULAB_TOKEN to the last part of your invitation link."

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
# The token goes in a file, since other users can read a command line.
printf 'Authorization: Bearer %s\n' "$token" >"$scratch/token"

# call PATH [CURL OPTION...]: leaves the answer in $scratch/answer.
call() {
  path=$1
  shift
  status=$(curl -sSg -H "@$scratch/token" -D "$scratch/headers" -o "$scratch/answer" -w '%{http_code}' \
    "$@" "$server/api/v1/$path") || fail "$server cannot be reached. Check your connection."
  case $status in
    2??) ;;
    *) fail "The server refused ($status). $(field message)" ;;
  esac
}

field() { sed -nE 's/.*"'"$1"'":"(([^"\\]|\\.)*)".*/\1/p' "$scratch/answer" | sed 's/\\"/"/g'; }

wanted='\.(cu|cuh|hip|c|cc|cpp|cxx|cl|clh|h|hh|hpp|hxx|inc|inl|ipp|tpp|mk)$|/(gnu)?makefile$'
if [ "$1" = submit ]; then wanted="$wanted"'|^\./[^/]*\.(pdf|md|docx|odt)$|\.(ipynb|cu\.txt|cpp\.txt)$'; fi
find . \( -name '.?*' -o -name CMakeFiles -o -path ./sample_data -o -path ./drive \) -prune -o -type f -print |
  grep -iE "$wanted" >"$scratch/files" || fail "This folder has no source files."
tar -czf "$scratch/work.tar.gz" -T "$scratch/files"

# The server may ask for a run to be sent again in a moment. A submission is never sent twice.
retries=10
[ "$1" != submit ] || retries=0
call "labs/$lab/$address" --retry "$retries" --data-binary "@$scratch/work.tar.gz"
job=$(field job)
if [ "$1" = submit ]; then
  sed 's/^../  /' "$scratch/files"
  printf 'Submitted. The server received it at %s.\nSHA-256: %s\n\n' "$(field received)" "$(field sha256)"
fi

shown=
while call "jobs/$job" -H 'Accept: text/plain' && grep -qiE '^x-gpulab-state: (queued|running)' "$scratch/headers"; do
  doing=$(cat "$scratch/answer")
  [ "$doing" = "$shown" ] || printf '%s\n' "$doing" >&2
  shown=$doing
  sleep 0.5
done
cat "$scratch/answer"
