#!/bin/sh
# stand_in.sh COMPILER WORD...: runs the compiler with the course's flags in place of those of the
# Makefile's that they cover. It keeps a copy of each program that is linked.
set -fu
compiler=$1
shift
flags='' link='' dropped='' dropped_with_value='' dialect_extension='' dialect_header='' dialect_as=''
# shellcheck source=/dev/null
. "$GPULAB_OWN/make.settings"

# Optimisation is the course's too, so that a time measures the code and not the Makefile.
dropped="-O* -g* -pg -s -static* -flto* -fsanitize* -Werror* -march=* -mtune=* -mcpu=* -m32 $dropped"

is_among() {
  for pattern in $2; do
    # shellcheck disable=SC2254
    case $1 in $pattern) return 0 ;; esac
  done
  return 1
}

# is_in_dialect FILE: the compiler knows a language by the extension, so such a file needs another.
is_in_dialect() {
  [ -n "$dialect_extension" ] && [ -f "$1" ] || return 1
  case $1 in
    *"$dialect_extension") return 0 ;;
    *.cpp | *.cc | *.cxx) grep -rqF --include="${1##*/}" --include='*.h' --include='*.hpp' --exclude-dir=.gpulab "$dialect_header" . ;;
    *) return 1 ;;
  esac
}

product=a.out links=yes next=''
for word; do
  shift
  case $next in
    drop) next='' && continue ;;
    product) next='' product=$word ;;
    keep) next='' ;;
    *)
      if is_among "$word" "$dropped_with_value"; then next=drop && continue; fi
      if is_among "$word" "$dropped"; then continue; fi
      if is_in_dialect "$word"; then
        renamed=${word##*/}
        renamed=$(mktemp -d "$GPULAB_OWN/dialect.XXXXXX")/${renamed%.*}$dialect_as
        printf '#include "%s"\n' "$(realpath -s "$word")" >"$renamed"
        word=$renamed
      fi
      case $word in
        -c | -S | -E | -M | -MM | -dc | -dlink | -ptx | -cubin | -lib | -shared | --compile | \
          --device-c | --device-link | --version | -dumpversion) links='' ;;
        -o | --output-file) next=product ;;
        -o*) product=${word#-o} ;;
        *=*) ;;
        -X* | --*-options) next=keep ;;
      esac
      ;;
  esac
  set -- "$@" "$word"
done

# shellcheck disable=SC2086
PATH=$GPULAB_PATH "$compiler" "$@" $flags -I"$GPULAB_OWN/kit" ${links:+$link} || exit
if [ -n "$links" ] && [ -f "$product" ]; then cp -- "$product" "$GPULAB_OWN/linked/"; fi
