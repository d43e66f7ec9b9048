/**
 * The wrapper around every detached child. It is a shell script, so that dozens at once take almost no memory.
 * It claims its folder or leaves, runs the command, records the exit status and ends its whole process group.
 * If the supervisor that started it is gone by then, it starts another. An upgrade may have removed the supervisor's
 * program just then, so it tries for five minutes.
 *
 * Arguments: folder, seconds allowed (or none), node, the supervisor's program, the git common dir, the stderr file, the command.
 */
export const WRAPPER = `
dir=$1 seconds=$2 node=$3 supervisor=$4 repository=$5 errors=$6; shift 6
if [ -r /proc/$$/stat ]; then
  read -r identity </proc/$$/stat; read -r boot </proc/sys/kernel/random/boot_id
  find_parent() { read -r parent </proc/$$/stat; parent=\${parent##*) ? }; parent=\${parent%% *}; }
else
  identity=$(LC_ALL=C TZ=UTC /bin/ps -o lstart= -p $$) boot=
  find_parent() { parent=$(/bin/ps -o ppid= -p $$); }
fi
wake() {
  tries=300
  until NODE_OPTIONS= "$node" "$supervisor" "$repository" --wake; do
    [ $((tries -= 1)) -gt 0 ] && [ -d "$dir" ] && command -p sleep 1 || break
  done
}
finish() {
  find_parent
  [ $parent -eq "$SIGNALBOX_PARENT" ] || [ -z "$supervisor" ] || wake
  kill -s KILL 0
}
set -C
command printf '%s\\n%s\\n%s\\n' $$ "$boot" "$identity" >"$dir/claim" || exit 0
trap : HUP INT TERM
if [ -n "$seconds" ]; then
  (trap '' HUP INT TERM; command -p sleep "$seconds" && { command echo deadline >"$dir/stopped"; finish; }) &
fi
input=$dir/stdin; [ -e "$input" ] || input=/dev/null
"$@" <"$input" >>"$dir/stdout" 2>>"$dir/$errors"
command echo $? >"$dir/exit"
finish
`;
