#!/bin/sh
# Gradescope runs this once, as it builds the image.
set -eu
cd "$(dirname "$0")"
chmod o-rwx .
sh gpulab/install
cd gpulab/course

# Each back end is tried now, which also compiles the references once for all students.
works=''
backends='@BACKENDS@'
for backend in $backends; do
  if sh ../gpulab doctor --backend "$backend" && sh ../gpulab verify @LAB@ --backend "$backend" --seeds 1; then
    works="$works $backend"
  else
    echo "Submissions for $backend cannot be graded in this image."
  fi
done
[ -n "$works" ]
