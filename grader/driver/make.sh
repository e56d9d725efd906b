#!/bin/sh
# Builds a whole program with the student's Makefile, in the sandbox, and leaves .gpulab/program.
#
# Every compiler that the Makefile names is a stand-in on PATH, which swaps its flags for the
# course's. Status 77 says that the program was built some other way, so that it cannot be graded.
set -u
name=$1 makefile=$2
export GPULAB_OWN="$PWD/.gpulab" GPULAB_PATH="$PATH"
mkdir -p .gpulab/linked

# As Windows saves them; then compilers that are named with a version, or with a folder.
compilers='nvcc|mpicxx|mpic\+\+|g\+\+|gcc|clang\+\+|clang'
find . -path ./.gpulab -prune -o -type f \( -iname '*makefile*' -o -iname '*.mk' \) -exec sed -i -E \
  -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' -e "s#\b($compilers)-[0-9.]+([[:space:]]|\$)#\1\2#g" \
  -e "s#(^|[[:space:]=])(\\\$[({][[:alnum:]_]+[)}]|[[:alnum:]_./+-])*/($compilers)([[:space:]]|\$)#\1\3\4#g" {} +

# A default target that goes on to run the program may well fail, so only what was linked counts.
PATH=$GPULAB_OWN/bin:$PATH make --keep-going --silent --file "./$makefile"
made=$?

set -- .gpulab/linked/*
[ ! -f ".gpulab/linked/$name" ] || set -- ".gpulab/linked/$name"
if [ $# = 1 ] && [ -f "$1" ] && { [ $made = 0 ] || [ -f "$name" ]; }; then
  exec mv "$1" .gpulab/program
fi
[ ! -f "$name" ] || exit 77
[ $made != 0 ] || echo "error: make must build a program called $name"
exit 1
