#!/bin/sh
# make.sh NAME FILE: builds a whole program with the student's Makefile or CMakeLists.txt, in the
# sandbox, and leaves .gpulab/program. NAME may be empty if the build links only one program.
#
# Every compiler that the Makefile names is a stand-in on PATH, which swaps its flags for the
# course's. Status 77 says that the program was built some other way, so that it cannot be graded.
set -u
name=$1 makefile=${2##*/}
export GPULAB_OWN="$PWD/.gpulab" GPULAB_PATH="$PATH"
mkdir -p .gpulab/linked

# use_stand_ins COMPILERS FIND-ARGUMENTS...: first undoes how Windows saves a file. Then it takes
# the version or the folder off each compiler's name.
use_stand_ins() {
  compilers=$1
  shift
  find "$@" -exec sed -i -E \
    -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' -e "s#\b($compilers)-[0-9.]+([[:space:]]|\$)#\1\2#g" \
    -e "s#(^|[[:space:]=])(\\\$[({][[:alnum:]_]+[)}]|[[:alnum:]_./+-])*/($compilers)([[:space:]]|\$)#\1\3\4#g" {} +
}

usual='nvcc|hipcc|mpicxx|mpic\+\+|g\+\+|gcc|clang\+\+|clang'
use_stand_ins "$usual" . -path ./.gpulab -prune -o -type f \( -iname '*makefile*' -o -iname '*.mk' \)
cd "./$(dirname "./$2")" || exit

# CMake looks at the real compilers, and then its Makefiles are given the stand-ins.
if [ "$makefile" = CMakeLists.txt ]; then
  for language in C CXX CUDA; do
    for list in INCLUDES LIBRARIES OBJECTS; do echo "set(CMAKE_${language}_USE_RESPONSE_FILE_FOR_$list 0)"; done
    echo "set(CMAKE_${language}_EXTENSIONS OFF)"
  done >"$GPULAB_OWN/settings.cmake"
  # CMake 3.25 fails on a toolkit that has no NVTX library, unless it is told of one.
  cmake -S . -B "$GPULAB_OWN/cmake" -G 'Unix Makefiles' --log-level=WARNING -Wno-dev --no-warn-unused-cli \
    -DCMAKE_PROJECT_INCLUDE="$GPULAB_OWN/settings.cmake" -DCMAKE_CUDA_ARCHITECTURES=75 \
    -DCUDA_nvToolsExt_LIBRARY=dl >/dev/null || exit 1
  cd "$GPULAB_OWN/cmake" || exit
  use_stand_ins "$usual|c\+\+|cc" . \( -name build.make -o -name '*link.txt' \)
  makefile=Makefile
fi

# A default target that goes on to run the program may well fail, so only what was linked counts.
PATH=$GPULAB_OWN/bin:$PATH make --keep-going --silent --file "./$makefile"
made=$?

set -- "$GPULAB_OWN"/linked/*
[ ! -f "$GPULAB_OWN/linked/$name" ] || set -- "$GPULAB_OWN/linked/$name"
if [ $# = 1 ] && [ -f "$1" ] && { [ $made = 0 ] || [ -f "${name:-${1##*/}}" ]; }; then
  exec mv "$1" "$GPULAB_OWN/program"
fi
[ ! -f "$name" ] || exit 77
[ $made = 0 ] || exit 1
if [ -n "$name" ]; then echo "error: make must build a program called $name"; fi
if [ -f "$1" ]; then
  echo "error: the build links several programs: $(cd "$GPULAB_OWN/linked" && echo *)"
elif [ -z "$name" ]; then
  echo "error: the build links no program"
fi
exit 1
